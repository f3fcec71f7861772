{{/*
The flags of `stoker run`, as a YAML list. Each is built as a string and quoted once, so no value
can break the YAML, and `$` is doubled, so the kubelet expands nothing in it.
*/}}
{{- define "stoker.args" -}}
{{- $c := .Values.controller }}
{{- $flags := dict
  "controller-threads" (int ($c.workers | default 32))
  "zap-log-level" $c.logLevel
  "zap-encoder" $c.logEncoder
  "max-tracked-executor-per-app" (kindIs "invalid" $c.maxTrackedExecutorPerApp | ternary 1000 (int $c.maxTrackedExecutorPerApp))
  "default-time-to-live-seconds" (include "stoker.defaultTimeToLive" .)
  "default-service-account" $c.defaultServiceAccount
  "kube-api-qps" $c.kubeAPIQPS
  "kube-api-burst" (int $c.kubeAPIBurst | default 30)
  "scheduled-spark-application-timestamp-precision" $c.scheduledSparkApplicationTimestampPrecision
  "enable-ui-service" (not (empty $c.uiService.enable))
  "enable-driver-pdb" $c.driverPodDisruptionBudget.enable
  "enable-batch-scheduler" $c.batchScheduler.enable
  "leader-election" $c.leaderElection.enable
  "enable-metrics" .Values.prometheus.metrics.enable
  "health-probe-bind-address" ":8081"
}}
{{- if ne (include "stoker.excerpts" .) "true" }}
  {{- $_ := set $flags "enable-excerpts" false }}
{{- end }}
{{- if not (dig "collector" "enable" true $c) }}
  {{- $_ := set $flags "enable-collector" false }}
{{- end }}
{{- if not (dig "queue" "enable" true $c) }}
  {{- $_ := set $flags "enable-queue" false }}
{{- end }}
{{- with dig "pythonIndex" "url" "" $c }}
  {{- $_ := set $flags "python-index" . }}
{{- end }}
{{- with dig "pythonIndex" "secret" "" $c }}
  {{- if not $c.pythonIndex.url }}
    {{- fail "controller.pythonIndex.secret needs controller.pythonIndex.url" }}
  {{- end }}
  {{- $_ := set $flags "python-index-secret" . }}
{{- end }}
{{- if $c.quoteErrors }}
  {{- $_ := set $flags "quote-errors" true }}
{{- end }}
{{- if not (include "stoker.allNamespaces" .) }}
  {{- $_ := set $flags "namespaces" (include "stoker.jobNamespaces" . | fromJsonArray | join ",") }}
  {{- $_ := set $flags "namespace-selector" (include "stoker.namespaceSelector" .) }}
{{- end }}
{{- if $c.leaderElection.enable }}
  {{- $_ := set $flags "leader-election-lock-name" (include "stoker.lockName" .) }}
  {{- $_ := set $flags "leader-election-lock-namespace" (include "stoker.lockNamespace" .) }}
  {{- $_ := set $flags "leader-election-lease-duration" $c.leaderElection.leaseDuration }}
  {{- $_ := set $flags "leader-election-renew-deadline" $c.leaderElection.renewDeadline }}
  {{- $_ := set $flags "leader-election-retry-period" $c.leaderElection.retryPeriod }}
{{- end }}
{{- if $c.uiIngress.enable }}
  {{- $_ := set $flags "ingress-url-format" $c.uiIngress.urlFormat }}
  {{- $_ := set $flags "ingress-class-name" $c.uiIngress.ingressClassName }}
  {{- with $c.uiIngress.tls }}{{ $_ := set $flags "ingress-tls" (toJson .) }}{{ end }}
  {{- with $c.uiIngress.annotations }}{{ $_ := set $flags "ingress-annotations" (toJson .) }}{{ end }}
{{- end }}
{{- $_ := set $flags "allowed-ingress-hosts" ($c.allowedIngressHosts | default list | join ",") }}
{{- $_ := set $flags "allowed-ingress-annotations" ($c.allowedIngressAnnotations | default list | join ",") }}
{{- $route := $c.uiHTTPRoute | default dict }}
{{- if $route.enable }}
  {{- if not (and $route.parentRefs $c.uiIngress.urlFormat $c.uiService.enable) }}
    {{- fail "controller.uiHTTPRoute.enable needs controller.uiHTTPRoute.parentRefs, controller.uiIngress.urlFormat and controller.uiService.enable" }}
  {{- end }}
  {{- $_ := set $flags "ingress-url-format" $c.uiIngress.urlFormat }}
  {{- $_ := set $flags "ui-httproute-parent-refs" (toJson $route.parentRefs) }}
{{- end }}
{{- if $c.batchScheduler.enable }}
  {{- $_ := set $flags "kube-scheduler-names" ($c.batchScheduler.kubeSchedulerNames | default list | join ",") }}
  {{- $_ := set $flags "default-batch-scheduler" $c.batchScheduler.default }}
{{- end }}
{{- $flags = merge $flags (include "stoker.linkFlags" . | fromJson) }}
{{- $_ := set $flags "spark-conf-dir" (include "stoker.sparkConfDir" .) }}
{{- if $c.allowImageAndAccountConf }}
  {{- $_ := set $flags "allow-image-and-account-conf" true }}
{{- end }}
{{- with .Values.prometheus.metrics }}
{{- if .enable }}
  {{- $_ := set $flags "metrics-bind-address" (print ":" (int .port | default 8080)) }}
  {{- $_ := set $flags "metrics-endpoint" .endpoint }}
  {{- $_ := set $flags "metrics-prefix" .prefix }}
  {{- $_ := set $flags "metrics-labels" (.labels | default "app_type") }}
  {{- $_ := set $flags "metrics-job-submit-latency-buckets" .jobSubmitLatencyBuckets }}
  {{- $_ := set $flags "metrics-job-start-latency-buckets" .jobStartLatencyBuckets }}
{{- end }}
{{- end -}}
- run
{{- range $flag, $value := $flags }}
{{- if and (toString $value) (not (kindIs "invalid" $value)) }}
- {{ printf "--%s=%v" $flag $value | replace "$" "$$" | quote }}
{{- end }}
{{- end }}
{{- range $key, $value := include "stoker.eventLogDefaults" . | fromJson }}
- {{ printf "--spark-default=%s=%s" $key $value | replace "$" "$$" | quote }}
{{- end }}
{{- range $c.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}

{{/* The URL formats by their flags, as JSON. The operator and the dashboard both take them. */}}
{{- define "stoker.linkFlags" -}}
{{- $links := .Values.controller.links | default dict }}
{{- $history := $links.historyUrlFormat | default "" }}
{{- if and (not $history) (.Values.historyServer | default dict).enable }}
  {{- $history = printf "http://%s-history-server.%s.svc:18080/history/{{$appId}}/" (include "stoker.fullname" .) .Release.Namespace }}
{{- end }}
{{- dict "history-url-format" $history "log-url-format" ($links.logUrlFormat | default "") | toJson }}
{{- end }}
