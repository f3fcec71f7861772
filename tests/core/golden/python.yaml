driver:
  containers:
  - name: spark-kubernetes-driver
    image: spark:4
    imagePullPolicy: IfNotPresent
    resources:
      requests: {cpu: '1', memory: 1433Mi}
      limits: {memory: 1433Mi}
    args: [driver, --properties-file, /var/cache/stoker-python/python.properties, --class, org.apache.spark.deploy.PythonRunner, 'local:///job.py']
    ports:
    - {name: driver-rpc-port, containerPort: 7078, protocol: TCP}
    - {name: blockmanager, containerPort: 7079, protocol: TCP}
    - {name: spark-ui, containerPort: 4040, protocol: TCP}
    env:
    - {name: SPARK_USER, value: spark}
    - {name: SPARK_APPLICATION_ID, value: spark-abababababababababababababababab}
    - name: SPARK_DRIVER_BIND_ADDRESS
      valueFrom:
        fieldRef: {apiVersion: v1, fieldPath: status.podIP}
    - {name: SPARK_LOCAL_DIRS, value: /var/data/spark-a9cbad58-e708-43de-8704-c74e0f78cecb}
    - {name: SPARK_CONF_DIR, value: /opt/spark/conf}
    - {name: PYTHONPATH, value: /own}
    volumeMounts:
    - {name: pod-template-volume, mountPath: /opt/spark/pod-template}
    - {name: spark-local-dir-1, mountPath: /var/data/spark-a9cbad58-e708-43de-8704-c74e0f78cecb}
    - {name: spark-conf-volume-driver, mountPath: /opt/spark/conf}
    - {name: stoker-python, mountPath: /var/cache/stoker-python}
    envFrom:
    - configMapRef: {name: c}
    securityContext: {runAsUser: 7}
  restartPolicy: Never
  volumes:
  - name: pod-template-volume
    configMap:
      name: spark-drv-0123456789abcdef-conf-map
      items:
      - {key: podspec-configmap-key, path: pod-spec-template.yml}
  - name: spark-local-dir-1
    emptyDir: {}
  - name: spark-conf-volume-driver
    configMap:
      name: spark-drv-0123456789abcdef-conf-map
      items:
      - {key: spark.properties, path: spark.properties, mode: 420}
  - name: stoker-python
    emptyDir: {}
  initContainers:
  - {name: first, image: x}
  - name: stoker-python
    command: [sh, -c, 'python=${PYSPARK_DRIVER_PYTHON:-${PYSPARK_PYTHON:-python3}}; command -v "$python" >/dev/null || python=python3; exec "$python" -I
        -c "$@"', stoker-python]
    args: [SCRIPT, /var/cache/stoker-python/python.properties, /opt/spark/conf/spark.properties, '{"site":"/var/cache/stoker-python/stoker-python","archive":"/var/cache/stoker-python/packages.tar.gz","message":"/dev/termination-log","index":"https://a/simple","sparkVersion":"4.0.0","ofSpark":["pyspark","py4j"],"unpack":[],"beside":"","oneImage":true,"path":["/var/cache/stoker-python/stoker-python","stoker-python","../stoker-python"],"ownPath":""}',
      shop==1, yaml]
    image: spark:4
    imagePullPolicy: IfNotPresent
    securityContext: {runAsUser: 7}
    resources:
      requests: {cpu: '1', memory: 1433Mi}
      limits: {memory: 1433Mi}
    envFrom:
    - configMapRef: {name: c}
    env:
    - {name: SPARK_USER, value: spark}
    - {name: SPARK_APPLICATION_ID, value: spark-abababababababababababababababab}
    - name: SPARK_DRIVER_BIND_ADDRESS
      valueFrom:
        fieldRef: {apiVersion: v1, fieldPath: status.podIP}
    - {name: SPARK_LOCAL_DIRS, value: /var/data/spark-a9cbad58-e708-43de-8704-c74e0f78cecb}
    - {name: SPARK_CONF_DIR, value: /opt/spark/conf}
    - name: STOKER_INDEX_USER
      valueFrom:
        secretKeyRef: {name: login, key: username}
    - name: STOKER_INDEX_PASSWORD
      valueFrom:
        secretKeyRef: {name: login, key: password}
    volumeMounts:
    - {name: pod-template-volume, mountPath: /opt/spark/pod-template}
    - {name: spark-local-dir-1, mountPath: /var/data/spark-a9cbad58-e708-43de-8704-c74e0f78cecb}
    - {name: spark-conf-volume-driver, mountPath: /opt/spark/conf}
    - {name: stoker-python, mountPath: /var/cache/stoker-python}
cures: {NotFound: 'Correct its line in the annotation stoker.dev/python-requirements (`stoker submit --requirements`), or check the index, which is in the
    annotation stoker.dev/python-index, the namespace''s SparkPolicy, the operator''s --python-index or else the image''s pip. `stoker logs -n team job`
    has pip''s output while the pod lasts.', Unauthorized: 'Check the username and the password in the index''s Secret. The annotation stoker.dev/python-index-secret,
    the namespace''s SparkPolicy or the operator''s --python-index-secret names it. A job that names its own index must name a Secret too. `stoker logs
    -n team job` has pip''s output while the pod lasts.', Unreachable: 'Check that the driver''s pod can reach and trust the index, which is in the annotation
    stoker.dev/python-index, the namespace''s SparkPolicy, the operator''s --python-index or else the image''s pip. `stoker logs -n team job` has pip''s
    output while the pod lasts.', Conflict: Loosen its line in the annotation stoker.dev/python-requirements (`stoker submit --requirements`). PySpark always
    has the version of spec.driver.image (own). `stoker logs -n team job` has pip's output while the pod lasts., WrongPython: 'Ask for another version in
    its line in the annotation stoker.dev/python-requirements (`stoker submit --requirements`), or change spec.driver.image (own). `stoker logs -n team
    job` has pip''s output while the pod lasts.', BuildFailed: 'Ask for a version that has a wheel in its line in the annotation stoker.dev/python-requirements
    (`stoker submit --requirements`), or install it in spec.driver.image (own). `stoker logs -n team job` has pip''s output while the pod lasts.', HashMismatch: 'Lock
    the requirements again, and check who changed that file in the index. `stoker logs -n team job` has pip''s output while the pod lasts.', HashMissing: 'Lock
    the requirements again, for the image''s Linux and Python. `stoker logs -n team job` has pip''s output while the pod lasts.', NativeCode: 'Give the
    driver and the executors one image and one kubernetes.io/arch, or install the package in both images and remove it from the requirements. `stoker logs
    -n team job` has pip''s output while the pod lasts.', BadArchive: 'Build that file of spec.deps.pyFiles (not set) again, and submit it with --update.
    `stoker logs -n team job` has pip''s output while the pod lasts.', NoPip: 'Add pip to spec.driver.image (own), or use a Spark image whose tag has python3.
    `stoker logs -n team job` has pip''s output while the pod lasts.', NoPython: 'Use an image that has Python, such as one whose tag has python3, for spec.driver.image
    (own). `stoker logs -n team job` has pip''s output while the pod lasts.', OutOfMemory: 'Raise spec.driver.memoryOverhead (2g), since the install has
    the driver''s memory limit. `stoker logs -n team job` has pip''s output while the pod lasts.', NoSpace: 'Free space on the node, or install the largest
    packages in spec.driver.image (own). `stoker logs -n team job` has pip''s output while the pod lasts.', Failed: Check its line in the annotation stoker.dev/python-requirements
    (`stoker submit --requirements`). `stoker logs -n team job` has pip's output while the pod lasts.}
