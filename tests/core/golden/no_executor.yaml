request over limit: ['spec.executor.coreLimit: must be at least the 2 cores that are requested; raise it, or set a coreRequest that is no higher']
driver's request over limit: ['spec.driver.coreLimit: must be at least the 2 cores that are requested; raise it, or set a coreRequest that is no higher']
GPU with no vendor: ['spec.executor.gpu.name: must be a resource with its vendor, such as nvidia.com/gpu, not ''gpu''']
device with no vendor: ['spec.sparkConf[spark.executor.resource.gpu.vendor]: is required, such as nvidia.com']
small heap: ['spec.executor.memory: must be at least 450m for Spark to start']
task too wide: ['spec.sparkConf[spark.task.cpus]: must be at most an executor''s 2 cores']
task too wide for one core: ['spec.sparkConf[spark.task.cpus]: must be at most an executor''s 1 cores']
heap in Java options: ['spec.executor.javaOptions: must be free of -Xmx and -Dspark, which Spark refuses (set memory and sparkConf instead), not ''-Xmx1g''']
conf in Java options: ['spec.sparkConf[spark.executor.defaultJavaOptions]: must be free of -Xmx and -Dspark, which Spark refuses (set memory and sparkConf
    instead), not ''-Dspark.a=b''']
prefix: ['spec.sparkConf[spark.kubernetes.executor.podNamePrefix]: must be at most 237 lower-case letters, digits, ''-'' and ''.'', not ''aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa''']
claims in a Deployment: ['spec.sparkConf[spark.kubernetes.allocation.pods.allocator]: deployment cannot give executors claims; use statefulset']
size of a claim: ['spec.sparkConf[spark.kubernetes.executor.volumes.persistentVolumeClaim.data.options.sizeLimit]: must be a Kubernetes quantity such as
    10Gi, not ''10GB''']
port: ['spec.executor.ports[0].name: must be at most 15 lower-case letters, digits and ''-'', such as metrics, not ''Long_Name''', 'spec.executor.ports[0].protocol:
    must be one of ''TCP'', ''UDP'', ''SCTP'', not ''tcp''']
path that Spark mounts: ['spec.executor.volumeMounts[0].mountPath: ''/opt/spark/conf'' is used twice in one pod']
node selector: ['spec.executor.nodeSelector[a b]: must be a key such as team or example.com/team, not ''a b''', 'spec.executor.nodeSelector[d]: must be
    at most 63 letters, digits, ''-'', ''_'' and ''.'', with a letter or digit at each end, not ''e f''']
two sources: ['spec.volumes[0].name: must be at most 63 lower-case letters, digits and ''-'', such as my-name, not ''A''', 'spec.volumes[0]: may have only
    one of emptyDir and nfs']
in a template: ['spec.executor.template.spec.tolerations[0].key: is required, unless the operator is Exists']
mount of no volume: ['spec.executor.initContainers[0].volumeMounts[0].name: must name a volume of the pod; add it to spec.volumes']
device of no volume: ['spec.executor.sidecars[0].volumeDevices[0].name: must name a volume of the pod; add it to spec.volumes']
no image: ['spec.executor.sidecars[0].image: is required, such as busybox:1']
container's name: ['spec.executor.sidecars[0].name: must be at most 63 lower-case letters, digits and ''-'', such as my-name, not ''Not_A_Label''']
name twice: ['spec.executor.sidecars[0].name: ''helper'' is used twice in one pod']
pull policy: ['spec.executor.sidecars[0].imagePullPolicy: must be one of ''Always'', ''IfNotPresent'', ''Never'', not ''always''']
variable with no name: ['spec.executor.sidecars[0].env[0].name: must be a variable''s name with no ''='', such as STAGE']
variable with =: ['spec.executor.env[0].name: must be a variable''s name with no ''='', such as STAGE']
value and source: ['spec.executor.env[0].valueFrom: must name one source, and cannot go with a value']
empty source: ['spec.executor.env[0].valueFrom: must name one source, and cannot go with a value']
port's number: ['spec.executor.sidecars[0].ports[0].containerPort: must be a port from 1 to 65535, not ''65536''']
port's name: ['spec.executor.sidecars[0].ports[0].name: must be at most 15 lower-case letters, digits and ''-'', such as metrics, not ''prometheus-metrics''']
port's protocol: ['spec.executor.sidecars[0].ports[0].protocol: must be one of ''TCP'', ''UDP'', ''SCTP'', not ''HTTP''']
port's name twice: ['spec.executor.sidecars[0].ports[1].name: ''a'' is used twice in one pod']
sidecar's request over limit: ['spec.executor.sidecars[0].resources.limits[memory]: must be at least the request, 2Gi']
device with no limit: ['spec.executor.sidecars[0].resources.limits[nvidia.com/gpu]: must equal the request, 1']
resource's name: ['spec.executor.sidecars[0].resources.limits[gpu]: must be a resource such as cpu or nvidia.com/gpu, not ''gpu''']
quantity: ['spec.executor.sidecars[0].resources.requests[memory]: must be a quantity such as 2 or 512Mi, not ''1GB''']
privileged: ['spec.executor.securityContext.privileged: cannot go with allowPrivilegeEscalation: false']
probe in an init container: ['spec.executor.initContainers[0].readinessProbe: needs restartPolicy: Always in an init container']
toleration's effect: ['spec.executor.tolerations[0].effect: must be one of ''NoSchedule'', ''PreferNoSchedule'', ''NoExecute'', not ''noschedule''']
toleration's operator: ['spec.executor.tolerations[0].operator: must be one of ''Equal'', ''Exists'', ''Lt'', ''Gt'', not ''Equals''']
toleration with a value: ['spec.executor.tolerations[0].value: must be left out when the operator is Exists']
toleration with no key: ['spec.executor.tolerations[0].key: is required, unless the operator is Exists']
toleration's seconds: ['spec.executor.tolerations[0].effect: must be NoExecute when tolerationSeconds is set']
term's operator: ['spec.executor.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].operator:
    must be one of ''In'', ''NotIn'', ''Exists'', ''DoesNotExist'', ''Gt'', ''Lt'', not ''in''']
term with no values: ['spec.executor.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values:
    is required when the operator is In']
term with values: ['spec.executor.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values:
    must be left out when the operator is DoesNotExist']
sub-path /a: ['spec.executor.sidecars[0].volumeMounts[0].subPath: must be a relative path with no ''..'', not ''/a''']
sub-path a/../b: ['spec.executor.sidecars[0].volumeMounts[0].subPath: must be a relative path with no ''..'', not ''a/../b''']
sources: ['spec.volumes[0].configMap.name: must be given, not ''''', 'spec.volumes[1].emptyDir.sizeLimit: must be a quantity such as 2 or 512Mi, not ''10GB''',
  'spec.volumes[2].hostPath.path: must be given, not ''''', 'spec.volumes[2].hostPath.type: must be one of '''', ''DirectoryOrCreate'', ''Directory'', ''FileOrCreate'',
    ''File'', ''Socket'', ''CharDevice'', ''BlockDevice'', not ''directory''', 'spec.volumes[3].persistentVolumeClaim.claimName: must be given, not ''''',
  'spec.volumes[4].secret.secretName: must be given, not ''''']
Spark's port: ['spec.executor.ports: name ''blockmanager'' is used twice in one pod']
template's limit: ['spec.executor.template.spec.containers[*].resources.limits[cpu]: must be at least the request, 4']
template's label: ['spec.executor.template.metadata.labels[a b]: must be a key such as team or example.com/team, not ''a b''', 'spec.executor.template.metadata.labels[a
    b]: must be at most 63 letters, digits, ''-'', ''_'' and ''.'', with a letter or digit at each end, not ''c d''']
account: ['spec.executor.serviceAccount: must be a name of at most 253 lower-case letters, digits, ''-'' and ''.'', such as my-name, not ''Spark_SA''']
volume's name: ['spec.sparkConf[spark.kubernetes.executor.volumes.emptyDir.a_b]: must be at most 63 lower-case letters, digits and ''-'', such as my-name,
    not ''a_b''']
claim that is not made: ['spec.sparkConf[spark.kubernetes.executor.volumes.persistentVolumeClaim.data.options.claimName]: needs options.storageClass and
    options.sizeLimit, or no claim is made']
existing claim in a Deployment: ['spec.sparkConf[spark.kubernetes.allocation.pods.allocator]: deployment cannot give executors claims; use statefulset']
the driver's scratch path: ['spec.executor.volumeMounts[0].mountPath: ''/a'' is used twice in one pod']
more than the most: ['spec.sparkConf[spark.dynamicAllocation.minExecutors]: must be at most maxExecutors, such as 2', 'spec.dynamicAllocation.initialExecutors:
    must be at most maxExecutors, such as 2', 'spec.executor.instances: must be at most maxExecutors, such as 2']
off-heap: ['spec.sparkConf[spark.memory.offHeap.size]: is required with spark.memory.offHeap.enabled, such as 1g']
task's device: ['spec.sparkConf[spark.task.resource.gpu.amount]: needs spark.executor.resource.gpu.amount as well']
batch: ['spec.sparkConf[spark.kubernetes.allocation.batch.size]: must be a whole number above 0, such as 2, not ''0''']
key with no name: ['spec.executor.env[0].valueFrom.secretKeyRef.key: must be a key of letters, digits, ''-'', ''_'' and ''.'', not ''''']
map's key: ['spec.executor.env[0].valueFrom.configMapKeyRef.key: must be a key of letters, digits, ''-'', ''_'' and ''.'', not ''''']
pod's field: ['spec.executor.env[0].valueFrom.fieldRef.fieldPath: must be a field such as metadata.name or spec.nodeName, not ''spec.node''']
no mount path: ['spec.executor.sidecars[0].volumeMounts[0].mountPath: must be given, not ''''']
two sub-paths: ['spec.executor.sidecars[0].volumeMounts[0].subPath: cannot be combined with subPathExpr']
no topology: ['spec.executor.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey: must be given, not ''''']
Secret's name: ['spec.executor.env[0].valueFrom.secretKeyRef.name: must be a name of at most 253 lower-case letters, digits, ''-'' and ''.'', such as my-name,
    not ''S_''']
Secret's key: ['spec.executor.env[0].valueFrom.secretKeyRef.key: must be a key of letters, digits, ''-'', ''_'' and ''.'', not ''a/b''']
map with no name: ['spec.executor.env[0].valueFrom.configMapKeyRef.name: must be a name of at most 253 lower-case letters, digits, ''-'' and ''.'', such
    as my-name, not ''''']
key that is a path: ['spec.executor.env[0].valueFrom.configMapKeyRef.key: must be a key of letters, digits, ''-'', ''_'' and ''.'', not ''..a''']
propagation: ['spec.executor.sidecars[0].volumeMounts[0].mountPropagation: must be one of ''None'', ''HostToContainer'', ''Bidirectional'', not ''Shared''']
propagation with no privilege: ['spec.executor.sidecars[0].volumeMounts[0].mountPropagation: Bidirectional needs a privileged container']
