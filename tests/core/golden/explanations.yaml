UnpullableImage:
  name: job
  namespace: team
  state: SUBMITTED
  why: 'the driver cannot start: ErrImagePull'
  next: nothing until a pod or the spec changes
  causes:
  - {cause: UnpullableImage, evidence: 'driver job-driver: ErrImagePull', cure: 'Check spec.image (spark:4) for a typing mistake, and spec.imagePullSecrets
      for the registry.'}
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 1
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: {}
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
Unschedulable:
  name: job
  namespace: team
  state: RUNNING
  why: '0/1 executors running: 2 unschedulable: 0/3 nodes are available'
  next: nothing until a pod or the spec changes
  causes:
  - {cause: Unschedulable, evidence: 'executor exec-1: Unschedulable: 0/3 nodes are available', cure: 'Change spec.executor''s nodeSelector, affinity, tolerations,
      claims or size, or add a node that fits.'}
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 1
    running: 0
    pending: 2
    states: {exec-1: PENDING, exec-2: PENDING}
    deaths: null
  warnings: []
  runs: []
  usage: {}
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
PodCannotStart:
  name: job
  namespace: team
  state: SUBMITTED
  why: 'the driver cannot start: CreateContainerConfigError'
  next: nothing until a pod or the spec changes
  causes:
  - {cause: PodCannotStart, evidence: 'driver job-driver: CreateContainerConfigError', cure: See `kubectl describe pod -n team job-driver`.}
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 1
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: {}
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
QuotaExceeded:
  name: job
  namespace: team
  state: FAILED
  why: 'driver pod job-driver was refused: pods is forbidden: exceeded quota: small, requested: cpu=1 '
  next: nothing, unless it is edited or rerun
  causes:
  - {cause: QuotaExceeded, evidence: 'exceeded quota: small, requested: cpu=1', cure: 'Ask for less (cores, memory, instances), wait for other jobs to end,
      or raise the quota; `kubectl describe resourcequota -n team` shows its use.'}
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 0
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs:
  - number: 1
    start: '2030-01-01T00:00:10Z'
    end: '2030-01-01T00:00:10Z'
    outcome: Refused
    reason: 'driver pod job-driver was refused: pods is forbidden: exceeded quota: small, requested: cpu=1 '
    cause: {class: Refused, message: 'driver pod job-driver was refused: pods is forbidden: exceeded quota: small, requested: cpu=1'}
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
MissingServiceAccount:
  name: job
  namespace: team
  state: FAILED
  why: 'driver pod job-driver was refused: error: serviceaccount "spark" not found'
  next: nothing, unless it is edited or rerun
  causes:
  - {cause: MissingServiceAccount, evidence: serviceaccount "spark" not found, cure: 'Create that account, or set spec.driver.serviceAccount to one that
      exists.'}
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 0
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs:
  - number: 1
    start: '2030-01-01T00:00:10Z'
    end: '2030-01-01T00:00:10Z'
    outcome: Refused
    reason: 'driver pod job-driver was refused: error: serviceaccount "spark" not found'
    cause: {class: Refused, message: 'driver pod job-driver was refused: error: serviceaccount "spark" not found'}
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
ExecutorContainerOOM:
  name: job
  namespace: team
  state: RUNNING
  why: '0/1 executors running: 1 not created; executors have died: 1 ExecutorContainerOOM'
  next: nothing until a pod or the spec changes
  causes:
  - {cause: ExecutorContainerOOM, evidence: '1 of the run''s executors died this way, such as exec-1: ExitCode: 1, Reason: OOMKilled', cure: 'Raise spec.executor.memoryOverhead
      (not set), where Python and native memory live, or spec.executor.memory (not set).'}
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 1
    running: 0
    pending: 0
    states: {exec-1: FAILED}
    deaths:
      containerOOM: 1
      samples:
      - {pod: exec-1, class: containerOOM, message: 'ExitCode: 1, Reason: OOMKilled'}
  warnings: []
  runs: []
  usage: {}
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
BlockedByFinalizer:
  name: job
  namespace: team
  state: SUSPENDING
  why: waiting for driver pod job-driver to be deleted, held by finalizer a/b, c/d
  next: delete Pod job-driver
  causes:
  - {cause: BlockedByFinalizer, evidence: 'job-driver is being deleted, but is held by a/b, c/d', cure: 'Repair the controller that owns the finalizer.
      If it is gone for good, remove metadata.finalizers with `kubectl edit -n team`.'}
  events: []
  nextLook: '2030-01-01T00:00:25Z'
  retriesLeft: 0
  executors:
    requested: 1
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs:
  - number: 1
    start: '2030-01-01T00:00:00Z'
    end: '2030-01-01T00:00:10Z'
    outcome: Suspended
    reason: spec.suspend was set
    usage: {}
    sparkApplicationId: spark-c2142d9d88fa8a5790d28711c6af71ef
    driverPodName: job-driver
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
StuckTerminating:
  name: job
  namespace: team
  state: SUSPENDING
  why: waiting for driver pod job-driver to be deleted
  next: delete Pod job-driver
  causes:
  - {cause: StuckTerminating, evidence: 'job-driver has outlasted its grace period, as pods on a dead node do', cure: 'Once sure that the node is down,
      delete it or the pod with --force, or run the operator with --force-delete-after.'}
  events: []
  nextLook: '2030-01-01T00:00:25Z'
  retriesLeft: 0
  executors:
    requested: 1
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs:
  - number: 1
    start: '2030-01-01T00:00:00Z'
    end: '2030-01-01T00:00:10Z'
    outcome: Suspended
    reason: spec.suspend was set
    usage: {}
    sparkApplicationId: spark-c2142d9d88fa8a5790d28711c6af71ef
    driverPodName: job-driver
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
WaitingForKueue:
  name: job
  namespace: team
  state: NEW
  why: spec.suspend is true
  next: nothing until it is resumed
  causes:
  - {cause: WaitingForKueue, evidence: Kueue has not admitted it from queue batch, cure: '`kubectl describe workloads -n team` says why; usually the ClusterQueue
      has no quota left.'}
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 0
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
NoOperator:
  name: job
  namespace: team
  state: NEW
  why: it has not been submitted yet
  next: create Pod job-driver
  nextLook: '2030-01-01T00:00:21Z'
  retriesLeft: 0
  executors:
    requested: 0
    running: 0
    pending: 0
    states: {}
  causes:
  - {cause: NoOperator, evidence: 'a step is due, and no operator has taken it in namespace team', cure: 'Check that Stoker is running and holds its Lease,
      and that --namespaces or --namespace-selector includes this namespace.'}
  warnings: []
  runs: []
  events: []
healthy:
  name: job
  namespace: team
  state: RUNNING
  why: 1/1 executors running
  next: nothing until a pod or the spec changes
  causes: []
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 1
    running: 1
    pending: 0
    states: {exec-1: RUNNING}
    deaths: null
  warnings:
  - {type: SpecValid, status: 'False', reason: InvalidEdit, message: 'the edit is not applied: spec.mode: client would run the driver in the operator; use
      cluster', lastTransitionTime: '2030-01-01T00:00:10Z'}
  runs: []
  usage: {}
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
waiting to retry:
  name: job
  namespace: team
  state: FAILING
  why: 'driver container failed with ExitCode: 1, Reason: Error; run 2 is due at 2030-01-01T00:01:00Z'
  next: run 2 is due at 2030-01-01T00:01:00Z
  causes:
  - {cause: DriverFailed, evidence: 'driver container failed with ExitCode: 1, Reason: Error', cure: Stoker does not know why the driver failed. `stoker
      logs -n team job` has the whole log while the pod lasts.}
  events: []
  nextLook: '2030-01-01T00:01:00Z'
  retriesLeft: null
  executors:
    requested: 1
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs:
  - number: 1
    start: '2030-01-01T00:00:00Z'
    end: '2030-01-01T00:00:02Z'
    outcome: Failed
    reason: 'driver container failed with ExitCode: 1, Reason: Error'
    cause: {class: DriverFailed, container: spark-kubernetes-driver, message: 'driver container failed with ExitCode: 1, Reason: Error', exitCode: 1, reason: Error}
    usage: {}
    sparkApplicationId: spark-c2142d9d88fa8a5790d28711c6af71ef
    driverPodName: job-driver
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
completed:
  name: job
  namespace: team
  state: COMPLETED
  why: the driver exited with code 0
  next: nothing, unless it is edited or rerun
  causes: []
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 1
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs:
  - number: 1
    start: '2030-01-01T00:00:00Z'
    end: '2030-01-01T00:00:10Z'
    outcome: Succeeded
    usage: {}
    sparkApplicationId: spark-c2142d9d88fa8a5790d28711c6af71ef
    driverPodName: job-driver
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
suspended:
  name: job
  namespace: team
  state: SUSPENDED
  why: spec.suspend is true
  next: nothing until it is resumed
  causes: []
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 0
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
ended unseen:
  name: job
  namespace: team
  state: RUNNING
  why: '0/1 executors running: 1 not created'
  next: "record FAILED, delete Pod exec-1, delete Pod exec-2, \u2026"
  causes:
  - {cause: NotTakenYet, evidence: 'a step is due, and no Lease that you can read says if an operator runs', cure: 'The operator may be busy. If this lasts:
      Check that Stoker is running and holds its Lease, and that --namespaces or --namespace-selector includes this namespace.'}
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 1
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: {}
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
sizes missing:
  name: job
  namespace: team
  state: NEW
  why: it has not been submitted yet
  next: store the default sizes in the spec
  causes:
  - {cause: NotTakenYet, evidence: 'a step is due, and no Lease that you can read says if an operator runs', cure: 'The operator may be busy. If this lasts:
      Check that Stoker is running and holds its Lease, and that --namespaces or --namespace-selector includes this namespace.'}
  events: []
  nextLook: '2030-01-01T00:00:21Z'
  retriesLeft: 0
  executors:
    requested: 0
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
being deleted:
  name: job
  namespace: team
  state: NEW
  why: it is being deleted
  next: waiting for the API server to answer
  causes: []
  events: []
  nextLook: '2030-01-01T00:00:21Z'
  retriesLeft: 0
  executors:
    requested: 0
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
no reason:
  name: job
  namespace: team
  state: RESUMING
  why: the operator has recorded no reason
  next: waiting for the API server to answer
  causes: []
  events: []
  nextLook: '2030-01-01T00:00:21Z'
  retriesLeft: 0
  executors:
    requested: 0
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
NodeNotReady:
  name: job
  namespace: team
  state: RUNNING
  why: the driver's node has stopped reporting
  next: nothing until a pod or the spec changes
  causes:
  - {cause: NodeNotReady, evidence: the node of driver job-driver has stopped reporting, cure: See `kubectl get nodes`. Kubernetes evicts its pods after
      five minutes.}
  events: []
  nextLook: null
  retriesLeft: 0
  executors:
    requested: 1
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: {}
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
NotTakenYet:
  name: job
  namespace: team
  state: NEW
  why: it has not been submitted yet
  next: create Pod job-driver
  causes:
  - {cause: NotTakenYet, evidence: 'a step is due, and no Lease that you can read says if an operator runs', cure: 'The operator may be busy. If this lasts:
      Check that Stoker is running and holds its Lease, and that --namespaces or --namespace-selector includes this namespace.'}
  events: []
  nextLook: '2030-01-01T00:00:21Z'
  retriesLeft: 0
  executors:
    requested: 0
    running: 0
    pending: 0
    states: {}
    deaths: null
  warnings: []
  runs: []
  usage: null
  grown: null
  sparkUi: ''
  links: []
  progress: null
  unsampled: ''
  measurement: null
  advice: null
  rightSized: null
  pythonPackages: null
no Lease to read: {cause: NotTakenYet, evidence: 'a step is due, and no Lease that you can read says if an operator runs', cure: 'The operator may be busy.
    If this lasts: Check that Stoker is running and holds its Lease, and that --namespaces or --namespace-selector includes this namespace.'}
held: {cause: NotTakenYet, evidence: 'a step is due, and the operator holds its Lease', cure: 'It may be behind (stoker_queue_depth), or unable to serve
    this namespace, as when its rights here were revoked (stoker_unserved). Its log says which.'}
released: {cause: NoOperator, evidence: nobody is renewing the Lease ops/lock, cure: 'Check that Stoker is running and holds its Lease, and that --namespaces
    or --namespace-selector includes this namespace.'}
expired: {cause: NoOperator, evidence: nobody is renewing the Lease ops/lock, cure: 'Check that Stoker is running and holds its Lease, and that --namespaces
    or --namespace-selector includes this namespace.'}
for other namespaces: {cause: NoOperator, evidence: no Stoker Lease lists namespace team, cure: 'Check that Stoker is running and holds its Lease, and that
    --namespaces or --namespace-selector includes this namespace.'}
cures: {PythonException: 'Stoker does not know this failure. Start from the exception, and from its file and line if it has them. `stoker logs -n team job`
    has the whole log while the pod lasts.', JvmException: 'Stoker does not know this failure. Start from the exception, and from its file and line if it
    has them. `stoker logs -n team job` has the whole log while the pod lasts.', SqlError: 'Stoker does not know this error of Spark SQL. Spark''s manual
    explains each name in square brackets, under Error Conditions. `stoker logs -n team job` has the whole log while the pod lasts.', TaskFailed: 'Stoker
    does not know this failure of a task on an executor. Start from the exception, and from its file and line if it has them. `stoker logs -n team job`
    has the whole log while the pod lasts.', MissingModule: 'Name its package in the annotation stoker.dev/python-requirements, or install it in spec.driver.image
    (own).', MissingFile: 'Correct spec.mainApplicationFile (local:///{job}.jar), or the entry of spec.deps. A local:// path must exist in spec.driver.image
    (own).', MissingClass: 'Correct spec.mainClass (a.Job), or add the jar that has the class to spec.deps or to spec.driver.image (own).', MissingPermission: 'Set
    spec.driver.serviceAccount (nobody) to an account that may manage pods, services, configmaps and persistentvolumeclaims, such as the Helm chart''s,
    or bind it to such a Role.', DriverHeapOOM: 'Raise spec.driver.memory (1g), or collect and broadcast less data in the driver.', DriverContainerOOM: 'Raise
    spec.driver.memoryOverhead (2g), where Python and native memory live, or spec.driver.memory (1g).', ExecutorHeapOOM: 'Raise spec.executor.memory (3g),
    or split the data into more partitions.', ExecutorContainerOOM: 'Raise spec.sparkConf[spark.executor.memoryOverhead] (4g), where Python and native memory
    live, or spec.executor.memory (3g).', ExecutorsFailed: 'Stoker does not know why they fail. To keep their pods, set spec.executor.deleteOnTermination
    (not set) to false. While an executor''s pod lasts, `stoker logs -n team job --executor N` has its log.', ExecutorsRefused: Change spec.executor so
    that the API server takes its pods., InitContainerFailed: 'Fix the init container fetch, in spec.driver.initContainers[1].', PythonInstallFailed: Check
    its line in the annotation stoker.dev/python-requirements (`stoker submit --requirements`). `stoker logs -n team job` has pip's output while the pod
    lasts., BadCommand: 'Correct spec.driver.template.spec.containers[0].command (/run), or check that spec.driver.image (own) is a Spark image.', ProbeFailed: Fix
    or loosen that probe in spec.driver.template., DeadlineExceeded: 'Raise spec.driver.template.spec.activeDeadlineSeconds (60), or make the job shorter.',
  RunDeadlineExceeded: 'Find what made the run slow, or raise the limit in the annotation stoker.dev/run-deadline.', Stalled: 'Find in the driver''s log
    what it waited for. If such a pause is normal for this job, raise the annotation stoker.dev/stall-timeout.', DriverKilled: 'Native code crashed. Look
    for the library in the log, and replace it in spec.driver.image (own).', DriverFailed: Stoker does not know why the driver failed. `stoker logs -n team
    job` has the whole log while the pod lasts., Evicted: 'If its node was low on memory, raise spec.driver.memoryOverhead (2g). Stoker reruns an evicted
    driver as often as stoker.dev/disruption-retries allows.', Preempted: Raise spec.driver.priorityClassName (not set). Stoker reruns a preempted driver
    as often as stoker.dev/disruption-retries allows., DriverDeleted: 'The pod was deleted, and not by Stoker; the API server''s audit log says by whom.
    spec.restartPolicy.type (not set) decides whether it runs again.', NotStarted: 'Remove what kept the driver from starting, and `stoker rerun -n team
    job`.', NotReady: 'Ask for fewer or smaller executors, or allow them longer to start.', Refused: Change what the API server's message names., InvalidSpec: Correct
    that field. `stoker validate` checks a manifest offline., QueueTimeout: 'Let it wait longer with the annotation stoker.dev/queue-timeout, raise its
    stoker.dev/priority, or ask for a larger quota.', ExceedsQuota: 'Make the driver and the executors smaller, or ask for a larger quota. `kubectl -n team
    describe resourcequota` shows the quotas.'}
cures for deaths: {containerOOM: 'Raise spec.sparkConf[spark.executor.memoryOverhead] (4g), where Python and native memory live, or spec.executor.memory
    (3g).', heapOOM: 'Raise spec.executor.memory (3g), or split the data into more partitions.', evicted: 'If their nodes were low on memory, raise spec.sparkConf[spark.executor.memoryOverhead]
    (4g). Otherwise the nodes were drained or lost, and Spark replaces the executors.', preempted: Raise spec.executor.priorityClassName (not set)., other: 'Stoker
    does not know why they fail. To keep their pods, set spec.executor.deleteOnTermination (not set) to false. While an executor''s pod lasts, `stoker logs
    -n team job --executor N` has its log.'}
summaries:
- kind: SparkApplication
  namespace: team
  name: job
  state: RUNNING
  created: '2030-01-01T00:00:00Z'
  executors: 1
  trouble: null
  cause: ''
  message: ''
  usage: {coreSeconds: 580.0, memoryGibSeconds: 1039.883, gpuSeconds: 190.0, peakExecutors: 1}
  deleted: false
  progress: null
- kind: SparkApplication
  namespace: team
  name: job
  state: COMPLETED
  created: '2030-01-01T00:00:00Z'
  executors: 0
  trouble: null
  cause: ''
  message: ''
  usage: {coreSeconds: 280.0, memoryGibSeconds: 499.941, gpuSeconds: 90.0, peakExecutors: 1}
  deleted: false
  progress: null
- {kind: SparkApplication, namespace: team, name: job, state: NEW, created: '2030-01-01T00:00:00Z', executors: 0, trouble: null, cause: '', message: '',
  usage: null, deleted: false, progress: null}
- kind: SparkApplication
  namespace: team
  name: job
  state: FAILED
  created: '2030-01-01T00:00:00Z'
  executors: 0
  trouble: Failed
  cause: DriverFailed
  message: 'driver container failed with ExitCode: 1, Reason: Error'
  usage: {}
  deleted: false
  progress: null
- kind: ScheduledSparkApplication
  namespace: team
  name: cron
  state: Scheduled
  created: null
  executors: 2
  trouble: null
  cause: ''
  message: ''
  usage: {coreSeconds: 280.0, memoryGibSeconds: 499.941, gpuSeconds: 90.0, peakExecutors: 1}
  deleted: false
  progress: null
- {kind: ScheduledSparkApplication, namespace: team, name: cron, state: Suspended, created: null, executors: 0, trouble: null, cause: '', message: '', usage: null,
  deleted: false, progress: null}
- {kind: ScheduledSparkApplication, namespace: team, name: cron, state: New, created: null, executors: 0, trouble: null, cause: '', message: '', usage: null,
  deleted: false, progress: null}
- kind: SparkConnect
  namespace: team
  name: sc
  state: Ready
  created: null
  executors: 1
  trouble: null
  cause: ''
  message: ''
  usage: {lowerBound: true}
  deleted: false
  progress: null
- {kind: SparkConnect, namespace: team, name: sc, state: New, created: null, executors: 0, trouble: null, cause: '', message: '', usage: null, deleted: false,
  progress: null}
servers:
- name: sc
  namespace: team
  state: New
  why: the operator has not taken it yet
  next: nothing until a pod or the manifest changes
  causes: []
  events: []
  address: ''
  executors: {}
  warnings: []
- name: sc
  namespace: team
  state: Ready
  why: Server pod is ready
  next: nothing until a pod or the manifest changes
  causes: []
  events: []
  address: sc://sc-server.team.svc:99
  executors: {}
  warnings:
  - {type: SpecApplied, status: 'False', reason: RestartNeeded, message: 'The spec has changed since the server was made. To apply it, which ends every
      session, delete pod sc-server', lastTransitionTime: '2030-01-01T00:00:02Z'}
- name: sc
  namespace: team
  state: NotReady
  why: 'Server pod is not ready: Unschedulable: 0/3 nodes are available'
  next: nothing until a pod or the manifest changes
  causes:
  - {cause: Unschedulable, evidence: 'connect-server sc-server: Unschedulable: 0/3 nodes are available', cure: 'Change spec.connect-server''s nodeSelector,
      affinity, tolerations, claims or size, or add a node that fits.'}
  events: []
  address: sc://sc-server.team.svc:15002
  executors: {}
  warnings: []
- name: sc
  namespace: team
  state: NotReady
  why: 'Server pod is not ready: it exited with code 1 (Error); it is due for replacement at 2030-01-01T00:00:10Z'
  next: a new server at 2030-01-01T00:00:10Z
  causes: []
  events: []
  address: sc://sc-server.team.svc:15002
  executors: {}
  warnings: []
- name: sc
  namespace: team
  state: Ready
  why: Server pod is ready
  next: it is ended at 2030-01-01T00:01:00Z, its run-deadline
  causes: []
  events: []
  address: sc://sc-server.team.svc:15002
  executors: {}
  warnings: []
