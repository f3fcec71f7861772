{{- /*
The operator keeps a finalizer on each driver pod. These hooks remove it from the pods that are
about to lose their operator, which could otherwise never be deleted.

`helm template | kubectl apply` would run a hook's Job at once, and so stop the operator. So by
default the hooks exist only if Helm talks to a cluster: only then does `lookup` return a list.
*/}}
{{- $wanted := (.Values.hook | default dict).releasePods }}
{{- if not (kindIs "bool" $wanted) }}
{{- $wanted = not (empty (lookup "apps/v1" "Deployment" .Release.Namespace "")) }}
{{- end }}
{{- if $wanted }}
{{- $new := include "stoker.args" . | fromYamlArray | include "stoker.served" | fromJson }}
{{ include "stoker.releaseHook" (dict "root" . "event" "pre-delete" "suffix" "uninstall" "account" (include "stoker.controllerAccount" .) "before" $new "kept" dict) }}

{{- /* An upgrade needs the hook only if the running operator may serve a namespace that the new one will not. */}}
{{- $running := lookup "apps/v1" "Deployment" .Release.Namespace (include "stoker.controller" .) }}
{{- if and .Release.IsUpgrade $running (or $new.names $new.selector) }}
{{- $pod := $running.spec.template.spec }}
{{- $args := list }}
{{- range $pod.containers }}{{ if eq .name "stoker" }}{{ $args = .args }}{{ end }}{{ end }}
{{- $old := include "stoker.served" $args | fromJson }}
{{- $drops := or (not (or $old.names $old.selector)) (and $old.selector (ne $old.selector $new.selector)) }}
{{- range $old.names }}{{ if not (has . $new.names) }}{{ $drops = true }}{{ end }}{{ end }}
{{- if $drops }}
{{ include "stoker.releaseHook" (dict "root" . "event" "pre-upgrade" "suffix" "release-pods" "account" ($pod.serviceAccountName | default "default") "before" $old "kept" $new) }}
{{- end }}
{{- end }}
{{- end }}
