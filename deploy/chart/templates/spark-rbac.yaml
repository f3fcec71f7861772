{{- $spark := .Values.spark }}
{{- $account := include "stoker.sparkAccount" . }}
{{- range $spark.jobNamespaces | compact | uniq }}
{{- if $spark.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "stoker.metadata" (dict "root" $ "name" $account "namespace" . "annotations" $spark.serviceAccount.annotations) }}
automountServiceAccountToken: {{ $spark.serviceAccount.automountServiceAccountToken }}
{{- end }}
{{- if $spark.rbac.create }}
{{ include "stoker.grant" (dict "root" $ "name" (print (include "stoker.fullname" $) "-spark") "namespace" . "rules" (include "stoker.driverRules" $) "account" $account "accountNamespace" . "annotations" $spark.rbac.annotations) }}
{{- end }}
{{- end }}
