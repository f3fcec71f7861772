bare:
  pod:
    apiVersion: v1
    kind: Pod
    metadata:
      name: sc-server
      namespace: team
      labels: {sparkoperator.k8s.io/launched-by-spark-operator: 'true', stoker.dev/rendered: 'true', sparkoperator.k8s.io/connect-name: sc, spark-role: connect-server,
        stoker.dev/fingerprint: v1-8dd329813136282d4e52097750cbc53d, spark-version: ''}
      annotations: {}
      ownerReferences:
      - {apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, name: sc, uid: sc-uid, controller: true, blockOwnerDeletion: true}
    spec:
      restartPolicy: Never
      containers:
      - startupProbe:
          tcpSocket: {port: 15002}
          periodSeconds: 10
          timeoutSeconds: 1
          initialDelaySeconds: 5
          failureThreshold: 30
        readinessProbe:
          tcpSocket: {port: 15002}
          periodSeconds: 10
          timeoutSeconds: 1
          failureThreshold: 3
        name: spark-kubernetes-driver
        image: spark:4
        command: [bash, -c, 'exec "${SPARK_HOME}/bin/spark-submit" "$@"', spark-submit]
        args: [--class, org.apache.spark.sql.connect.service.SparkConnectServer, --conf, spark.app.name=Spark Connect server, --conf, spark.driver.blockManager.port=7079,
          --conf, spark.driver.port=7078, --conf, 'spark.kubernetes.container.image=spark:4', --conf, spark.kubernetes.driver.pod.name=sc-server, --conf,
          'spark.kubernetes.executor.container.image=spark:4', --conf, spark.kubernetes.executor.label.sparkoperator.k8s.io/connect-name=sc, --conf, spark.kubernetes.executor.label.sparkoperator.k8s.io/launched-by-spark-operator=true,
          --conf, spark.kubernetes.executor.label.stoker.dev/rendered=true, --conf, spark.kubernetes.executor.podNamePrefix=sc, --conf, spark.kubernetes.namespace=team,
          --conf, 'spark.master=k8s://https://kubernetes.default.svc:443', --conf, spark.submit.deployMode=client, spark-internal]
        env:
        - name: POD_IP
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - name: SPARK_LOCAL_HOSTNAME
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - {name: SPARK_CONNECT_MODE, value: '0'}
        resources:
          requests: {}
        volumeMounts:
        - {name: spark-conf, mountPath: /tmp/spark/executor-pod-template.yaml, subPath: executor-pod-template.yaml, readOnly: true}
      volumes:
      - name: spark-conf
        configMap:
          name: sc-conf
          items:
          - {key: executor-pod-template.yaml, path: executor-pod-template.yaml}
  config_map:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: sc-conf
      namespace: team
      labels: {sparkoperator.k8s.io/created-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, stoker.dev/fingerprint: v1-8dd329813136282d4e52097750cbc53d}
      ownerReferences:
      - {apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, name: sc, uid: sc-uid, controller: true, blockOwnerDeletion: true}
    data: {executor-pod-template.yaml: '{"apiVersion":"v1","kind":"Pod","metadata":{"labels":{"sparkoperator.k8s.io/launched-by-spark-operator":"true","stoker.dev/rendered":"true","sparkoperator.k8s.io/connect-name":"sc"},"annotations":{}},"spec":{}}'}
  service:
    apiVersion: v1
    kind: Service
    metadata:
      name: sc-server
      namespace: team
      labels: {sparkoperator.k8s.io/created-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, stoker.dev/fingerprint: v1-cb4ab397be2ba3901cb1c7e983deb8ee}
      annotations: {}
      ownerReferences:
      - {apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, name: sc, uid: sc-uid, controller: true, blockOwnerDeletion: true}
    spec:
      selector: {sparkoperator.k8s.io/launched-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, spark-role: connect-server}
      ports:
      - {name: driver-rpc, port: 7078, targetPort: 7078, protocol: TCP, appProtocol: tcp}
      - {name: blockmanager, port: 7079, targetPort: 7079, protocol: TCP, appProtocol: tcp}
      - {name: web-ui, port: 4040, targetPort: 4040, protocol: TCP, appProtocol: http}
      - {name: spark-connect-server, port: 15002, targetPort: 15002, protocol: TCP, appProtocol: grpc}
  container: spark-kubernetes-driver
  fingerprint: v1-8dd329813136282d4e52097750cbc53d
full:
  pod:
    apiVersion: v1
    kind: Pod
    metadata:
      name: sc-server
      namespace: team
      labels: {team: data, a: b, sparkoperator.k8s.io/launched-by-spark-operator: 'true', stoker.dev/rendered: 'true', sparkoperator.k8s.io/connect-name: sc,
        spark-role: connect-server, stoker.dev/fingerprint: v1-ef6523b2b258d7f43de9238bd026eb87, spark-version: 4.0.4}
      annotations: {c: d}
      ownerReferences:
      - {apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, name: sc, uid: sc-uid, controller: true, blockOwnerDeletion: true}
    spec:
      containers:
      - startupProbe:
          tcpSocket: {port: 15003}
          periodSeconds: 10
          timeoutSeconds: 1
          initialDelaySeconds: 5
          failureThreshold: 30
        readinessProbe:
          exec: {}
        name: main
        image: server:4
        env:
        - name: POD_IP
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - name: SPARK_LOCAL_HOSTNAME
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        - {name: SPARK_CONNECT_MODE, value: '0'}
        - {name: A, value: b}
        volumeMounts:
        - {name: data, mountPath: /data}
        - {name: spark-conf, mountPath: /tmp/spark/executor-pod-template.yaml, subPath: executor-pod-template.yaml, readOnly: true}
        resources:
          limits: {cpu: '4'}
          requests: {memory: 2432Mi, ephemeral-storage: 1Gi}
        command: [bash, -c, 'exec "${SPARK_HOME}/bin/spark-submit" "$@"', spark-submit]
        args: [--class, org.apache.spark.sql.connect.service.SparkConnectServer, --conf, spark.app.name=Spark Connect server, --conf, spark.connect.grpc.binding.port=15003,
          --conf, spark.driver.blockManager.port=7079, --conf, spark.driver.cores=2, --conf, spark.driver.memory=2g, --conf, spark.driver.port=7078, --conf,
          spark.dynamicAllocation.enabled=true, --conf, spark.dynamicAllocation.maxExecutors=3, --conf, spark.dynamicAllocation.shuffleTracking.enabled=true,
          --conf, spark.executor.cores=3, --conf, spark.executor.instances=0, --conf, spark.executor.memory=3g, --conf, spark.hadoop.fs.a=1, --conf, spark.hadoop.fs.b=2,
          --conf, 'spark.kubernetes.container.image=worker:4', --conf, spark.kubernetes.driver.pod.name=sc-server, --conf, 'spark.kubernetes.executor.container.image=worker:4',
          --conf, spark.kubernetes.executor.label.sparkoperator.k8s.io/connect-name=sc, --conf, spark.kubernetes.executor.label.sparkoperator.k8s.io/launched-by-spark-operator=true,
          --conf, spark.kubernetes.executor.label.stoker.dev/rendered=true, --conf, spark.kubernetes.executor.label.team=data, --conf, spark.kubernetes.executor.podNamePrefix=sc,
          --conf, spark.kubernetes.executor.podTemplateContainerName=spark-kubernetes-executor, --conf, spark.kubernetes.executor.podTemplateFile=/tmp/spark/executor-pod-template.yaml,
          --conf, spark.kubernetes.namespace=team, --conf, 'spark.master=k8s://https://kubernetes.default.svc:443', --conf, spark.submit.deployMode=client,
          --conf, spark.text=a b; $$(rm) `x` '", --conf, spark.ui.port=4045, spark-internal]
      - {name: side}
      volumes:
      - {name: data}
      - name: spark-conf
        configMap:
          name: sc-conf
          items:
          - {key: executor-pod-template.yaml, path: executor-pod-template.yaml}
      restartPolicy: Never
  config_map:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: sc-conf
      namespace: team
      labels: {sparkoperator.k8s.io/created-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, stoker.dev/fingerprint: v1-ef6523b2b258d7f43de9238bd026eb87}
      ownerReferences:
      - {apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, name: sc, uid: sc-uid, controller: true, blockOwnerDeletion: true}
    data: {executor-pod-template.yaml: '{"apiVersion":"v1","kind":"Pod","metadata":{"labels":{"a":"b","sparkoperator.k8s.io/launched-by-spark-operator":"true","stoker.dev/rendered":"true","sparkoperator.k8s.io/connect-name":"sc"},"annotations":{"c":"d"}},"spec":{"containers":[{"name":"helper"},{"name":"spark-kubernetes-executor","image":"worker:4"}]}}'}
  service:
    apiVersion: v1
    kind: Service
    metadata:
      name: front
      namespace: team
      labels: {a: b, sparkoperator.k8s.io/created-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, stoker.dev/fingerprint: v1-6648f49708fea09bc1f63bdec5dcd9ed}
      annotations: {c: d}
      ownerReferences:
      - {apiVersion: sparkoperator.k8s.io/v1alpha1, kind: SparkConnect, name: sc, uid: sc-uid, controller: true, blockOwnerDeletion: true}
    spec:
      type: NodePort
      selector: {a: b, sparkoperator.k8s.io/launched-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, spark-role: connect-server}
      ports:
      - {name: driver-rpc, port: 7078, targetPort: 7078, protocol: TCP, appProtocol: tcp}
      - {name: blockmanager, port: 7079, targetPort: 7079, protocol: TCP, appProtocol: tcp}
      - {name: web-ui, port: 80, targetPort: 4045, protocol: TCP, appProtocol: http}
      - {name: spark-connect-server, port: 15002, targetPort: 15003, protocol: TCP, appProtocol: grpc, nodePort: 30002}
      - {name: port-9, port: 9}
  container: main
  fingerprint: v1-ef6523b2b258d7f43de9238bd026eb87
no image: ['metadata.name: must be at most 56 lower-case letters, digits and ''-'', begin with a letter and not end in ''-'', such as daily-report', 'spec.sparkVersion:
    must be at most 63 letters, digits, ''-'', ''_'' and ''.'', with a letter or digit at each end, not ''4 or so''', 'spec.image: is required, since spec.server.template
    names no image', 'spec.image: is required, since spec.executor.template names no image']
values: ['spec.dynamicAllocation.maxExecutors: must be at least 1, such as 10', 'spec.server.memory: must be a size of at least 1m, such as 512m or 2g,
    not ''lots''', 'spec.executor.memory: must be a size of at least 1m, such as 512m or 2g, not ''more''', 'spec.sparkConf[spark.ui.port]: must be a port
    from 1 to 65535, not ''x''', 'spec.sparkConf[spark.master]: is not allowed: the operator sets the master, and the templates set images and service accounts',
  'spec.sparkConf[spark.kubernetes.namespace]: must be team, or left out', 'spec.sparkConf[a=b]: a key cannot hold ''=''', 'spec.hadoopConf[a]: cannot hold
    a NUL or a carriage return', "spec.hadoopConf[\r]: cannot hold a NUL or a carriage return", 'spec.server.service.metadata.name: must be at most 63 lower-case
    letters, digits and ''-'', begin with a letter and not end in ''-'', such as daily-report']
shapes: ['spec.sparkConf[spark.driver.memory]: must be a size of at least 1m, such as 512m or 2g, not ''x''', 'spec.server.template.spec: Expected `object
    | null`, got `array`', 'spec.executor.template.metadata: Expected `object | null`, got `int`', 'spec.server.service.spec.ports[0]: Object missing required
    field `port`']
coming up:
- - [read Pod sc-server, read ConfigMap sc-conf, read Service sc-server, create ConfigMap sc-conf, create Pod sc-server, create Service sc-server, write
      NotReady, 'Normal SparkConnectServerStarted: Started server sc-server', 'wait 10: the server pod is not running']
  - []
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it is starting', lastTransitionTime: '2030-01-01T00:00:00Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:00Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
- - [read Pod sc-server, read ConfigMap sc-conf, write NotReady, 'wait 10: the server pod is not running']
  - []
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: Unschedulable: 0/3 nodes are available', lastTransitionTime: '2030-01-01T00:00:00Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:01Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
- - [write NotReady, rest]
  - []
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it does not accept connections', lastTransitionTime: '2030-01-01T00:00:00Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:02Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
- - [write Ready, 'Normal SparkConnectReady: Server sc-server is ready', rest]
  - []
  - state: Ready
    server: {podName: sc-server, podIp: 10.0.0.5, serviceName: sc-server}
    executors: {running: 1, pending: 1}
    conditions:
    - {type: ServerPodReady, status: 'True', reason: ServerPodReady, message: Server pod is ready, lastTransitionTime: '2030-01-01T00:00:03Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:03Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
exits:
- - [read Pod sc-server, delete Pod exec-1, write NotReady, 'Warning SparkConnectServerLost: Server pod is not ready: it exited with code 1 (Error); it
      is due for replacement at 2030-01-01T00:00:15Z', 'wait 5: the server has exited']
  - - kind: {api_version: v1, kind: Pod, plural: pods}
      name: exec-1
      uid: exec-1-uid
      grace_seconds: null
      resource_version: null
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    executors: {running: 1}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it exited with code 1 (Error); it is due for
        replacement at 2030-01-01T00:00:15Z', lastTransitionTime: '2030-01-01T00:00:10Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:10Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d, failures: 1, replaceAt: '2030-01-01T00:00:15Z'}
- - [read Pod sc-server, write NotReady, 'wait 1: the server has exited']
  - []
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it exited with code 1 (Error); it is due for
        replacement at 2030-01-01T00:00:15Z', lastTransitionTime: '2030-01-01T00:00:10Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:14Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d, failures: 1, replaceAt: '2030-01-01T00:00:15Z'}
- - [read Pod sc-server, delete Pod sc-server, 'wait 10: the server pod is not running']
  - - kind: {api_version: v1, kind: Pod, plural: pods}
      name: sc-server
      uid: sc-server-uid
      grace_seconds: null
      resource_version: null
  - null
- - [read Pod sc-server, read ConfigMap sc-conf, read Service sc-server, create Pod sc-server, create Service sc-server, write NotReady, 'Normal SparkConnectServerReplaced:
      Replaced server sc-server', 'wait 10: the server pod is not running']
  - []
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it is starting', lastTransitionTime: '2030-01-01T00:00:10Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:16Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid++, fingerprint: v1-8dd329813136282d4e52097750cbc53d, failures: 1}
- - [read Pod sc-server, write NotReady, 'Warning SparkConnectServerLost: Server pod is not ready: evicted; it is due for replacement at 2030-01-01T00:00:28Z',
    'wait 8: the server has exited']
  - []
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: evicted; it is due for replacement at 2030-01-01T00:00:28Z',
      lastTransitionTime: '2030-01-01T00:00:10Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:20Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid++, fingerprint: v1-8dd329813136282d4e52097750cbc53d, failures: 2, replaceAt: '2030-01-01T00:00:28Z'}
- - [read Pod sc-server, read ConfigMap sc-conf, read Service sc-server, create Pod sc-server, create Service sc-server, write NotReady, 'Normal SparkConnectServerReplaced:
      Replaced server sc-server', 'wait 10: the server pod is not running']
  - []
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it is starting', lastTransitionTime: '2030-01-01T00:00:10Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:21Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid++++, fingerprint: v1-8dd329813136282d4e52097750cbc53d, failures: 2}
- - [read Pod sc-server, write NotReady, 'Warning SparkConnectServerLost: Server pod is not ready: it ended; it is due for replacement at 2030-01-01T00:10:26Z',
    'wait 5: the server has exited']
  - []
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it ended; it is due for replacement at 2030-01-01T00:10:26Z',
      lastTransitionTime: '2030-01-01T00:00:10Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:10:21Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid++++, fingerprint: v1-8dd329813136282d4e52097750cbc53d, failures: 1, replaceAt: '2030-01-01T00:10:26Z'}
- - [read Pod sc-server, delete Pod sc-server, write NotReady, 'Warning SparkConnectRestartNeeded: The spec has changed since the server was made. To apply
      it, which ends every session, delete pod sc-server', 'wait 4: the server has exited']
  - - kind: {api_version: v1, kind: Pod, plural: pods}
      name: sc-server
      uid: sc-server-uid++++
      grace_seconds: null
      resource_version: null
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it ended; it is due for replacement at 2030-01-01T00:10:26Z',
      lastTransitionTime: '2030-01-01T00:00:10Z'}
    - {type: SpecApplied, status: 'False', reason: RestartNeeded, message: 'The spec has changed since the server was made. To apply it, which ends every
        session, delete pod sc-server', lastTransitionTime: '2030-01-01T00:10:22Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:10:22Z'
    observedGeneration: 2
    stoker: {serverUID: sc-server-uid++++, fingerprint: v1-8dd329813136282d4e52097750cbc53d, failures: 1, replaceAt: '2030-01-01T00:10:26Z'}
- - [read Pod sc-server, read ConfigMap sc-conf, read Service sc-server, patch ConfigMap sc-conf, create Pod sc-server, create Service sc-server, write
      NotReady, 'Normal SparkConnectServerReplaced: Replaced server sc-server', 'wait 10: the server pod is not running']
  - - kind: {api_version: v1, kind: ConfigMap, plural: configmaps}
      name: sc-conf
      patch:
        metadata:
          uid: sc-conf-uid
          labels: {sparkoperator.k8s.io/created-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, stoker.dev/fingerprint: v1-ed466052a153ad78c9825861006df943}
        data: {executor-pod-template.yaml: '{"apiVersion":"v1","kind":"Pod","metadata":{"labels":{"sparkoperator.k8s.io/launched-by-spark-operator":"true","stoker.dev/rendered":"true","sparkoperator.k8s.io/connect-name":"sc"},"annotations":{}},"spec":{}}'}
      subresource: ''
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it is starting', lastTransitionTime: '2030-01-01T00:00:10Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:10:23Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:10:23Z'
    observedGeneration: 2
    stoker: {serverUID: sc-server-uid++++++, fingerprint: v1-ed466052a153ad78c9825861006df943}
lost:
- - [read Pod sc-server, delete Pod exec-1, write NotReady, 'wait 10: the server pod is not running']
  - - kind: {api_version: v1, kind: Pod, plural: pods}
      name: exec-1
      uid: exec-1-uid
      grace_seconds: null
      resource_version: null
  - state: NotReady
    server: {podName: sc-server, podIp: 10.0.0.5, serviceName: sc-server}
    executors: {running: 2}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it is being deleted, and a new one starts once
        it has gone', lastTransitionTime: '2030-01-01T00:00:11Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:11Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
- - [read Pod sc-server, delete Pod exec-1, force Pod sc-server, 'wait 10: the server pod is not running']
  - - kind: {api_version: v1, kind: Pod, plural: pods}
      name: exec-1
      uid: exec-1-uid
      grace_seconds: null
      resource_version: null
    - kind: {api_version: v1, kind: Pod, plural: pods}
      name: sc-server
      uid: sc-server-uid
      grace_seconds: 0
      resource_version: null
  - null
- - [read Pod sc-server, delete Pod exec-1, read ConfigMap sc-conf, read Service sc-server, create Pod sc-server, create Service sc-server, write NotReady,
    'Normal SparkConnectServerReplaced: Replaced server sc-server', 'wait 10: the server pod is not running']
  - - kind: {api_version: v1, kind: Pod, plural: pods}
      name: exec-1
      uid: exec-1-uid
      grace_seconds: null
      resource_version: null
  - state: NotReady
    server: {podName: sc-server, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it is starting', lastTransitionTime: '2030-01-01T00:00:11Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:42Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid++, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
edits:
- - - [write Ready, 'Warning SparkConnectRestartNeeded: The spec has changed since the server was made. To apply it, which ends every session, delete pod
        sc-server', rest]
    - []
    - state: Ready
      server: {podName: sc-server, podIp: 10.0.0.5, serviceName: sc-server}
      conditions:
      - {type: ServerPodReady, status: 'True', reason: ServerPodReady, message: Server pod is ready, lastTransitionTime: '2030-01-01T00:00:01Z'}
      - {type: SpecApplied, status: 'False', reason: RestartNeeded, message: 'The spec has changed since the server was made. To apply it, which ends every
          session, delete pod sc-server', lastTransitionTime: '2030-01-01T00:00:05Z'}
      startTime: '2030-01-01T00:00:00Z'
      lastUpdateTime: '2030-01-01T00:00:05Z'
      observedGeneration: 2
      stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
  - - [rest]
    - []
    - null
  - - [read Pod sc-server, read ConfigMap sc-conf, read Service sc-server, patch ConfigMap sc-conf, create Pod sc-server, create Service sc-server, write
        NotReady, 'Normal SparkConnectServerReplaced: Replaced server sc-server', 'wait 10: the server pod is not running']
    - - kind: {api_version: v1, kind: ConfigMap, plural: configmaps}
        name: sc-conf
        patch:
          metadata:
            uid: sc-conf-uid
            labels: {sparkoperator.k8s.io/created-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, stoker.dev/fingerprint: v1-577728d93dee057983924fdac561ee0f}
          data: {executor-pod-template.yaml: '{"apiVersion":"v1","kind":"Pod","metadata":{"labels":{"sparkoperator.k8s.io/launched-by-spark-operator":"true","stoker.dev/rendered":"true","sparkoperator.k8s.io/connect-name":"sc"},"annotations":{}},"spec":{}}'}
        subresource: ''
    - state: NotReady
      server: {podName: sc-server, serviceName: sc-server}
      conditions:
      - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it is starting', lastTransitionTime: '2030-01-01T00:00:07Z'}
      - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:07Z'}
      startTime: '2030-01-01T00:00:00Z'
      lastUpdateTime: '2030-01-01T00:00:07Z'
      observedGeneration: 2
      stoker: {serverUID: sc-server-uid++, fingerprint: v1-577728d93dee057983924fdac561ee0f}
- - - [read Pod sc-server, delete Pod sc-server, write NotReady, 'Warning SparkConnectRestartNeeded: The spec has changed since the server was made. To
        apply it, which ends every session, delete pod sc-server', 'wait 10: the server pod is not running']
    - - kind: {api_version: v1, kind: Pod, plural: pods}
        name: sc-server
        uid: sc-server-uid
        grace_seconds: null
        resource_version: ''
    - state: NotReady
      server: {podName: sc-server, serviceName: sc-server}
      conditions:
      - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it is starting', lastTransitionTime: '2030-01-01T00:00:00Z'}
      - {type: SpecApplied, status: 'False', reason: RestartNeeded, message: 'The spec has changed since the server was made. To apply it, which ends every
          session, delete pod sc-server', lastTransitionTime: '2030-01-01T00:00:01Z'}
      startTime: '2030-01-01T00:00:00Z'
      lastUpdateTime: '2030-01-01T00:00:01Z'
      observedGeneration: 2
      stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
service:
- - [patch Service sc-server, write Ready, rest]
  - - kind: {api_version: v1, kind: Service, plural: services}
      name: sc-server
      patch:
        metadata:
          uid: sc-server-uid+
          labels: {sparkoperator.k8s.io/created-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, stoker.dev/fingerprint: v1-56232b506675f97831a9c84f5e8c41b3}
          annotations: {}
        spec:
          type: NodePort
          selector: {sparkoperator.k8s.io/launched-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, spark-role: connect-server}
          ports:
          - {name: driver-rpc, port: 7078, targetPort: 7078, protocol: TCP, appProtocol: tcp}
          - {name: blockmanager, port: 7079, targetPort: 7079, protocol: TCP, appProtocol: tcp}
          - {name: web-ui, port: 4040, targetPort: 4040, protocol: TCP, appProtocol: http}
          - {name: spark-connect-server, port: 15002, targetPort: 15002, protocol: TCP, appProtocol: grpc}
          $patch: replace
      subresource: ''
  - state: Ready
    server: {podName: sc-server, podIp: 10.0.0.5, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'True', reason: ServerPodReady, message: Server pod is ready, lastTransitionTime: '2030-01-01T00:00:01Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:02Z'
    observedGeneration: 2
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
- - [read Service front, create Service front, delete Service sc-server, write Ready, rest]
  - - kind: {api_version: v1, kind: Service, plural: services}
      name: sc-server
      uid: sc-server-uid+
      grace_seconds: null
      resource_version: null
  - state: Ready
    server: {podName: sc-server, podIp: 10.0.0.5, serviceName: front}
    conditions:
    - {type: ServerPodReady, status: 'True', reason: ServerPodReady, message: Server pod is ready, lastTransitionTime: '2030-01-01T00:00:01Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:00Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:03Z'
    observedGeneration: 3
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
- - [read Pod sc-server, read ConfigMap sc-conf, read Service front, create Pod sc-server, write NotReady, 'Normal SparkConnectServerReplaced: Replaced
      server sc-server', 'Warning SparkConnectRefused: Service front is still being deleted', 'wait 10: a request was refused']
  - []
  - state: NotReady
    server: {podName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: it is starting', lastTransitionTime: '2030-01-01T00:00:04Z'}
    - {type: SpecApplied, status: 'False', reason: Refused, message: Service front is still being deleted, lastTransitionTime: '2030-01-01T00:00:04Z'}
    startTime: '2030-01-01T00:00:00Z'
    lastUpdateTime: '2030-01-01T00:00:04Z'
    observedGeneration: 3
    stoker: {serverUID: sc-server-uid++, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
adopted:
- - [read Pod sc-server, patch Service sc-server, write Ready, 'Normal SparkConnectServerStarted: Started server sc-server', 'Normal SparkConnectReady:
      Server sc-server is ready', rest]
  - - kind: {api_version: v1, kind: Service, plural: services}
      name: sc-server
      patch:
        metadata:
          uid: sc-server-uid+
          labels: {sparkoperator.k8s.io/created-by-spark-operator: 'true', sparkoperator.k8s.io/connect-name: sc, stoker.dev/fingerprint: v1-cb4ab397be2ba3901cb1c7e983deb8ee}
      subresource: ''
  - state: Ready
    server: {podName: sc-server, podIp: 10.0.0.5, serviceName: sc-server}
    conditions:
    - {type: ServerPodReady, status: 'True', reason: ServerPodReady, message: Server pod is ready, lastTransitionTime: '2030-01-01T00:00:05Z'}
    - {type: SpecApplied, status: 'True', reason: Applied, message: The server was made from this spec, lastTransitionTime: '2030-01-01T00:00:05Z'}
    startTime: '2030-01-01T00:00:05Z'
    lastUpdateTime: '2030-01-01T00:00:05Z'
    observedGeneration: 1
    stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
invalid:
- - - [read Pod sc-server, write Failed, 'Warning SparkConnectInvalid: spec.image: is required, since spec.server.template names no image; spec.image: is
        required, since spec.executor.template names no image', rest]
    - []
    - state: Failed
      server: {}
      conditions:
      - {type: ServerPodReady, status: 'False', reason: ServerPodNotReady, message: 'Server pod is not ready: spec.image: is required, since spec.server.template
          names no image; spec.image: is required, since spec.executor.template names no image', lastTransitionTime: '2030-01-01T00:00:00Z'}
      - {type: SpecApplied, status: 'False', reason: Invalid, message: 'spec.image: is required, since spec.server.template names no image; spec.image:
          is required, since spec.executor.template names no image', lastTransitionTime: '2030-01-01T00:00:00Z'}
      startTime: '2030-01-01T00:00:00Z'
      lastUpdateTime: '2030-01-01T00:00:00Z'
      observedGeneration: 1
      stoker: {}
- - - [write Ready, 'Warning SparkConnectInvalid: spec.image: is required, since spec.server.template names no image; spec.image: is required, since spec.executor.template
        names no image', rest]
    - []
    - state: Ready
      server: {podName: sc-server, podIp: 10.0.0.5, serviceName: sc-server}
      conditions:
      - {type: ServerPodReady, status: 'True', reason: ServerPodReady, message: Server pod is ready, lastTransitionTime: '2030-01-01T00:00:01Z'}
      - {type: SpecApplied, status: 'False', reason: Invalid, message: 'spec.image: is required, since spec.server.template names no image; spec.image:
          is required, since spec.executor.template names no image', lastTransitionTime: '2030-01-01T00:00:02Z'}
      startTime: '2030-01-01T00:00:00Z'
      lastUpdateTime: '2030-01-01T00:00:02Z'
      observedGeneration: 2
      stoker: {serverUID: sc-server-uid, fingerprint: v1-8dd329813136282d4e52097750cbc53d}
