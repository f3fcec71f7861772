{{- $dir := .Values.controller.sparkConfDir }}
{{- if and $dir.files $dir.configMap }}
{{- fail "set controller.sparkConfDir.files or controller.sparkConfDir.configMap, not both" }}
{{- end }}
{{- with $dir.files }}
apiVersion: v1
kind: ConfigMap
{{ include "stoker.metadata" (dict "root" $ "name" (include "stoker.sparkConfMap" $) "namespace" $.Release.Namespace) }}
data: {{ toJson . }}
{{- end }}
