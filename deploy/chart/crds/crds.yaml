apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sparkapplications.sparkoperator.k8s.io
  annotations:
    api-approved.kubernetes.io: https://github.com/kubeflow/spark-operator/pull/1298
spec:
  group: sparkoperator.k8s.io
  scope: Namespaced
  names:
    kind: SparkApplication
    listKind: SparkApplicationList
    plural: sparkapplications
    singular: sparkapplication
    shortNames:
    - sparkapp
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Suspend
      type: boolean
      jsonPath: .spec.suspend
      priority: 0
    - name: Status
      type: string
      jsonPath: .status.applicationState.state
      priority: 0
    - name: Attempts
      type: string
      jsonPath: .status.executionAttempts
      priority: 0
    - name: Start
      type: string
      jsonPath: .status.lastSubmissionAttemptTime
      priority: 0
    - name: Finish
      type: string
      jsonPath: .status.terminationTime
      priority: 0
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
      priority: 0
    - name: Executors
      type: integer
      jsonPath: .status.executors.running
      priority: 0
    - name: Pending
      type: integer
      jsonPath: .status.executors.pending
      priority: 0
    - name: Completed-Tasks
      type: integer
      jsonPath: .status.progress.completedTasks
      priority: 0
    - name: Total-Tasks
      type: integer
      jsonPath: .status.progress.totalTasks
      priority: 0
    - name: Driver
      type: string
      jsonPath: .status.driverInfo.podName
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.applicationState.errorMessage
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: 'A Spark job: one driver pod and its executors.'
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            description: What to run, and how.
            properties:
              type:
                type: string
                enum:
                - ''
                - Java
                - Python
                - R
                - Scala
                description: The job's language. Default `Scala`. Spark goes by the main file's name.
              mode:
                type: string
                enum:
                - ''
                - client
                - cluster
                description: 'Only `cluster` runs: the driver gets a pod of its own.'
                default: cluster
              sparkVersion:
                type: string
                description: The image's Spark version, for `spark-version` labels and `{{SPARK_VERSION}}`.
              pythonVersion:
                type: string
                enum:
                - ''
                - '2'
                - '3'
                description: Python's major version, which Spark ignores since 3.1.
              image:
                type: string
                description: The image of the driver and the executors.
              imagePullPolicy:
                type: string
                description: '`IfNotPresent` (the default), `Always` or `Never`.'
              imagePullSecrets:
                type: array
                items:
                  type: string
                description: Secrets for pulling images.
              mainApplicationFile:
                type: string
                description: 'The main jar or script: remote, or `local://` in the image.'
              mainClass:
                type: string
                description: A Java or Scala job's main class.
              arguments:
                type: array
                items:
                  type: string
                description: The job's arguments.
              proxyUser:
                type: string
                description: The user to impersonate.
              deps:
                type: object
                description: What the driver fetches first.
                properties:
                  jars:
                    type: array
                    items:
                      type: string
                    description: Jars for the class path.
                  files:
                    type: array
                    items:
                      type: string
                    description: Files for the working folder.
                  pyFiles:
                    type: array
                    items:
                      type: string
                    description: Files for PYTHONPATH.
                  archives:
                    type: array
                    items:
                      type: string
                    description: Archives to unpack in the working folder.
                  packages:
                    type: array
                    items:
                      type: string
                    description: Maven coordinates to resolve.
                  excludePackages:
                    type: array
                    items:
                      type: string
                    description: '`group:artifact` pairs to leave out of `packages`.'
                  repositories:
                    type: array
                    items:
                      type: string
                    description: More Maven repositories for `packages`.
              sparkConf:
                type: object
                additionalProperties:
                  type: string
                description: Spark properties. `driver` and `executor` win.
              hadoopConf:
                type: object
                additionalProperties:
                  type: string
                description: Hadoop properties, without `spark.hadoop.`.
              sparkConfigMap:
                type: string
                description: A ConfigMap to mount at /etc/spark/conf as SPARK_CONF_DIR.
              hadoopConfigMap:
                type: string
                description: A ConfigMap to mount at /etc/hadoop/conf as HADOOP_CONF_DIR.
              memoryOverheadFactor:
                type: string
                description: Overhead as a share of the heap. Default 0.1, or 0.4 for Python and R.
              volumes:
                type: array
                items:
                  type: object
                  properties:
                    awsElasticBlockStore:
                      type: object
                      properties:
                        fsType:
                          type: string
                        partition:
                          type: integer
                        readOnly:
                          type: boolean
                        volumeID:
                          type: string
                    azureDisk:
                      type: object
                      properties:
                        cachingMode:
                          type: string
                        diskName:
                          type: string
                        diskURI:
                          type: string
                        fsType:
                          type: string
                        kind:
                          type: string
                        readOnly:
                          type: boolean
                    azureFile:
                      type: object
                      properties:
                        readOnly:
                          type: boolean
                        secretName:
                          type: string
                        shareName:
                          type: string
                    cephfs:
                      type: object
                      properties:
                        monitors:
                          type: array
                          items:
                            type: string
                        path:
                          type: string
                        readOnly:
                          type: boolean
                        secretFile:
                          type: string
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                        user:
                          type: string
                    cinder:
                      type: object
                      properties:
                        fsType:
                          type: string
                        readOnly:
                          type: boolean
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                        volumeID:
                          type: string
                    configMap:
                      type: object
                      properties:
                        defaultMode:
                          type: integer
                        defaultUser:
                          type: integer
                        items:
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                              mode:
                                type: integer
                              path:
                                type: string
                              user:
                                type: integer
                        name:
                          type: string
                        optional:
                          type: boolean
                    csi:
                      type: object
                      properties:
                        driver:
                          type: string
                        fsType:
                          type: string
                        nodePublishSecretRef:
                          type: object
                          properties:
                            name:
                              type: string
                        readOnly:
                          type: boolean
                        volumeAttributes:
                          type: object
                          additionalProperties:
                            type: string
                    downwardAPI:
                      type: object
                      properties:
                        defaultMode:
                          type: integer
                        defaultUser:
                          type: integer
                        items:
                          type: array
                          items:
                            type: object
                            properties:
                              fieldRef:
                                type: object
                                properties:
                                  apiVersion:
                                    type: string
                                  fieldPath:
                                    type: string
                              mode:
                                type: integer
                              path:
                                type: string
                              resourceFieldRef:
                                type: object
                                properties:
                                  containerName:
                                    type: string
                                  divisor:
                                    x-kubernetes-preserve-unknown-fields: true
                                  resource:
                                    type: string
                              user:
                                type: integer
                    emptyDir:
                      type: object
                      properties:
                        medium:
                          type: string
                        mode:
                          type: integer
                        sizeLimit:
                          x-kubernetes-preserve-unknown-fields: true
                    ephemeral:
                      type: object
                      properties:
                        volumeClaimTemplate:
                          type: object
                          properties:
                            metadata:
                              type: object
                              properties:
                                annotations:
                                  type: object
                                  additionalProperties:
                                    type: string
                                creationTimestamp:
                                  type: string
                                deletionGracePeriodSeconds:
                                  type: integer
                                deletionTimestamp:
                                  type: string
                                finalizers:
                                  type: array
                                  items:
                                    type: string
                                generateName:
                                  type: string
                                generation:
                                  type: integer
                                labels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                managedFields:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      apiVersion:
                                        type: string
                                      fieldsType:
                                        type: string
                                      fieldsV1:
                                        x-kubernetes-preserve-unknown-fields: true
                                      manager:
                                        type: string
                                      operation:
                                        type: string
                                      subresource:
                                        type: string
                                      time:
                                        type: string
                                name:
                                  type: string
                                namespace:
                                  type: string
                                ownerReferences:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      apiVersion:
                                        type: string
                                      blockOwnerDeletion:
                                        type: boolean
                                      controller:
                                        type: boolean
                                      kind:
                                        type: string
                                      name:
                                        type: string
                                      uid:
                                        type: string
                                resourceVersion:
                                  type: string
                                selfLink:
                                  type: string
                                uid:
                                  type: string
                            spec:
                              type: object
                              properties:
                                accessModes:
                                  type: array
                                  items:
                                    type: string
                                dataSource:
                                  type: object
                                  properties:
                                    apiGroup:
                                      type: string
                                    kind:
                                      type: string
                                    name:
                                      type: string
                                dataSourceRef:
                                  type: object
                                  properties:
                                    apiGroup:
                                      type: string
                                    kind:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                resources:
                                  type: object
                                  properties:
                                    limits:
                                      type: object
                                      additionalProperties:
                                        x-kubernetes-preserve-unknown-fields: true
                                    requests:
                                      type: object
                                      additionalProperties:
                                        x-kubernetes-preserve-unknown-fields: true
                                selector:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                storageClassName:
                                  type: string
                                volumeAttributesClassName:
                                  type: string
                                volumeMode:
                                  type: string
                                volumeName:
                                  type: string
                    fc:
                      type: object
                      properties:
                        fsType:
                          type: string
                        lun:
                          type: integer
                        readOnly:
                          type: boolean
                        targetWWNs:
                          type: array
                          items:
                            type: string
                        wwids:
                          type: array
                          items:
                            type: string
                    flexVolume:
                      type: object
                      properties:
                        driver:
                          type: string
                        fsType:
                          type: string
                        options:
                          type: object
                          additionalProperties:
                            type: string
                        readOnly:
                          type: boolean
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                    flocker:
                      type: object
                      properties:
                        datasetName:
                          type: string
                        datasetUUID:
                          type: string
                    gcePersistentDisk:
                      type: object
                      properties:
                        fsType:
                          type: string
                        partition:
                          type: integer
                        pdName:
                          type: string
                        readOnly:
                          type: boolean
                    gitRepo:
                      type: object
                      properties:
                        directory:
                          type: string
                        repository:
                          type: string
                        revision:
                          type: string
                    glusterfs:
                      type: object
                      properties:
                        endpoints:
                          type: string
                        path:
                          type: string
                        readOnly:
                          type: boolean
                    hostPath:
                      type: object
                      properties:
                        path:
                          type: string
                        type:
                          type: string
                    image:
                      type: object
                      properties:
                        pullPolicy:
                          type: string
                        reference:
                          type: string
                    iscsi:
                      type: object
                      properties:
                        chapAuthDiscovery:
                          type: boolean
                        chapAuthSession:
                          type: boolean
                        fsType:
                          type: string
                        initiatorName:
                          type: string
                        iqn:
                          type: string
                        iscsiInterface:
                          type: string
                        lun:
                          type: integer
                        portals:
                          type: array
                          items:
                            type: string
                        readOnly:
                          type: boolean
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                        targetPortal:
                          type: string
                    name:
                      type: string
                    nfs:
                      type: object
                      properties:
                        path:
                          type: string
                        readOnly:
                          type: boolean
                        server:
                          type: string
                    persistentVolumeClaim:
                      type: object
                      properties:
                        claimName:
                          type: string
                        readOnly:
                          type: boolean
                    photonPersistentDisk:
                      type: object
                      properties:
                        fsType:
                          type: string
                        pdID:
                          type: string
                    portworxVolume:
                      type: object
                      properties:
                        fsType:
                          type: string
                        readOnly:
                          type: boolean
                        volumeID:
                          type: string
                    projected:
                      type: object
                      properties:
                        defaultMode:
                          type: integer
                        defaultUser:
                          type: integer
                        sources:
                          type: array
                          items:
                            type: object
                            properties:
                              clusterTrustBundle:
                                type: object
                                properties:
                                  labelSelector:
                                    type: object
                                    properties:
                                      matchExpressions:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                            operator:
                                              type: string
                                            values:
                                              type: array
                                              items:
                                                type: string
                                      matchLabels:
                                        type: object
                                        additionalProperties:
                                          type: string
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                                  path:
                                    type: string
                                  signerName:
                                    type: string
                                  user:
                                    type: integer
                              configMap:
                                type: object
                                properties:
                                  items:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        key:
                                          type: string
                                        mode:
                                          type: integer
                                        path:
                                          type: string
                                        user:
                                          type: integer
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                              downwardAPI:
                                type: object
                                properties:
                                  items:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        fieldRef:
                                          type: object
                                          properties:
                                            apiVersion:
                                              type: string
                                            fieldPath:
                                              type: string
                                        mode:
                                          type: integer
                                        path:
                                          type: string
                                        resourceFieldRef:
                                          type: object
                                          properties:
                                            containerName:
                                              type: string
                                            divisor:
                                              x-kubernetes-preserve-unknown-fields: true
                                            resource:
                                              type: string
                                        user:
                                          type: integer
                              podCertificate:
                                type: object
                                properties:
                                  certificateChainPath:
                                    type: string
                                  credentialBundlePath:
                                    type: string
                                  keyPath:
                                    type: string
                                  keyType:
                                    type: string
                                  maxExpirationSeconds:
                                    type: integer
                                  signerName:
                                    type: string
                                  user:
                                    type: integer
                                  userAnnotations:
                                    type: object
                                    additionalProperties:
                                      type: string
                              secret:
                                type: object
                                properties:
                                  items:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        key:
                                          type: string
                                        mode:
                                          type: integer
                                        path:
                                          type: string
                                        user:
                                          type: integer
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                              serviceAccountToken:
                                type: object
                                properties:
                                  audience:
                                    type: string
                                  expirationSeconds:
                                    type: integer
                                  path:
                                    type: string
                                  user:
                                    type: integer
                    quobyte:
                      type: object
                      properties:
                        group:
                          type: string
                        readOnly:
                          type: boolean
                        registry:
                          type: string
                        tenant:
                          type: string
                        user:
                          type: string
                        volume:
                          type: string
                    rbd:
                      type: object
                      properties:
                        fsType:
                          type: string
                        image:
                          type: string
                        keyring:
                          type: string
                        monitors:
                          type: array
                          items:
                            type: string
                        pool:
                          type: string
                        readOnly:
                          type: boolean
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                        user:
                          type: string
                    scaleIO:
                      type: object
                      properties:
                        fsType:
                          type: string
                        gateway:
                          type: string
                        protectionDomain:
                          type: string
                        readOnly:
                          type: boolean
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                        sslEnabled:
                          type: boolean
                        storageMode:
                          type: string
                        storagePool:
                          type: string
                        system:
                          type: string
                        volumeName:
                          type: string
                    secret:
                      type: object
                      properties:
                        defaultMode:
                          type: integer
                        defaultUser:
                          type: integer
                        items:
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                              mode:
                                type: integer
                              path:
                                type: string
                              user:
                                type: integer
                        optional:
                          type: boolean
                        secretName:
                          type: string
                    storageos:
                      type: object
                      properties:
                        fsType:
                          type: string
                        readOnly:
                          type: boolean
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                        volumeName:
                          type: string
                        volumeNamespace:
                          type: string
                    vsphereVolume:
                      type: object
                      properties:
                        fsType:
                          type: string
                        storagePolicyID:
                          type: string
                        storagePolicyName:
                          type: string
                        volumePath:
                          type: string
                description: Volumes. A pod gets those that it mounts.
              nodeSelector:
                type: object
                additionalProperties:
                  type: string
                description: Node labels that all pods need.
              driver:
                type: object
                description: The driver pod.
                properties:
                  template:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: A PodTemplateSpec to start from. The other fields are laid over it.
                  image:
                    type: string
                    description: The image, if not `spec.image`.
                  cores:
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                    description: Cores that Spark uses, and the default CPU request. Default 1.
                  coreRequest:
                    type: string
                    description: The CPU request, if not `cores`.
                  coreLimit:
                    type: string
                    description: The CPU limit.
                  memory:
                    type: string
                    description: The JVM's heap, in Spark's units (`m` is MiB), `Mi` or `Gi`. Default
                      1g.
                  memoryOverhead:
                    type: string
                    description: Memory requested besides the heap.
                  memoryLimit:
                    type: string
                    description: 'The memory limit, if above the request: a size as for `memory`, or a
                      quantity.'
                  gpu:
                    type: object
                    description: Devices for the Spark container.
                    properties:
                      name:
                        type: string
                        description: The resource that the device plugin offers.
                      quantity:
                        type: integer
                        format: int64
                        description: How many each pod gets.
                  javaOptions:
                    type: string
                    description: Extra options for the JVM.
                  serviceAccount:
                    type: string
                    description: The pod's service account.
                  labels:
                    type: object
                    additionalProperties:
                      type: string
                    description: Labels for the pod.
                  annotations:
                    type: object
                    additionalProperties:
                      type: string
                    description: Annotations for the pod.
                  env:
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                        valueFrom:
                          type: object
                          properties:
                            configMapKeyRef:
                              type: object
                              properties:
                                key:
                                  type: string
                                name:
                                  type: string
                                optional:
                                  type: boolean
                            fieldRef:
                              type: object
                              properties:
                                apiVersion:
                                  type: string
                                fieldPath:
                                  type: string
                            fileKeyRef:
                              type: object
                              properties:
                                key:
                                  type: string
                                optional:
                                  type: boolean
                                path:
                                  type: string
                                volumeName:
                                  type: string
                            resourceFieldRef:
                              type: object
                              properties:
                                containerName:
                                  type: string
                                divisor:
                                  x-kubernetes-preserve-unknown-fields: true
                                resource:
                                  type: string
                            secretKeyRef:
                              type: object
                              properties:
                                key:
                                  type: string
                                name:
                                  type: string
                                optional:
                                  type: boolean
                    description: EnvVars for the Spark container.
                  envVars:
                    type: object
                    additionalProperties:
                      type: string
                    description: Variables as plain names and values.
                  envFrom:
                    type: array
                    items:
                      type: object
                      properties:
                        configMapRef:
                          type: object
                          properties:
                            name:
                              type: string
                            optional:
                              type: boolean
                        prefix:
                          type: string
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            optional:
                              type: boolean
                    description: EnvFromSources for the Spark container.
                  envSecretKeyRefs:
                    type: object
                    additionalProperties:
                      type: object
                      description: One entry of a Secret.
                      properties:
                        name:
                          type: string
                          description: The Secret's name.
                        key:
                          type: string
                          description: The entry's key.
                    description: Variables taken from Secrets, by the variable's name.
                  configMaps:
                    type: array
                    items:
                      type: object
                      description: A ConfigMap and where it appears.
                      properties:
                        name:
                          type: string
                          description: The ConfigMap's name.
                        path:
                          type: string
                          description: The folder to mount it at, read-only.
                    description: ConfigMaps to mount.
                  secrets:
                    type: array
                    items:
                      type: object
                      description: A Secret and where it appears.
                      properties:
                        name:
                          type: string
                          description: The Secret's name.
                        path:
                          type: string
                          description: The folder to mount it at.
                        secretType:
                          type: string
                          description: '`GCPServiceAccount` points GOOGLE_APPLICATION_CREDENTIALS at its
                            `key.json`, and `HadoopDelegationToken` points HADOOP_TOKEN_FILE_LOCATION
                            at its `hadoop.token`. Any other type, such as `Generic`, is only mounted.'
                    description: Secrets to mount.
                  volumeMounts:
                    type: array
                    items:
                      type: object
                      properties:
                        bindMountOptions:
                          type: array
                          items:
                            type: string
                        mountPath:
                          type: string
                        mountPropagation:
                          type: string
                        name:
                          type: string
                        readOnly:
                          type: boolean
                        recursiveReadOnly:
                          type: string
                        subPath:
                          type: string
                        subPathExpr:
                          type: string
                    description: VolumeMounts of `spec.volumes`. Spark keeps scratch data on those named
                      `spark-local-dir-*`.
                  ports:
                    type: array
                    items:
                      type: object
                      description: A port of the Spark container.
                      properties:
                        name:
                          type: string
                          description: The port's name.
                        protocol:
                          type: string
                          description: '`TCP` (the default), `UDP` or `SCTP`.'
                        containerPort:
                          type: integer
                          format: int32
                          minimum: -2147483648
                          maximum: 2147483647
                          description: The port's number.
                    description: More ports for the Spark container.
                  lifecycle:
                    type: object
                    properties:
                      postStart:
                        type: object
                        properties:
                          exec:
                            type: object
                            properties:
                              command:
                                type: array
                                items:
                                  type: string
                          httpGet:
                            type: object
                            properties:
                              host:
                                type: string
                              httpHeaders:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                              path:
                                type: string
                              port:
                                x-kubernetes-preserve-unknown-fields: true
                              protocol:
                                type: string
                              scheme:
                                type: string
                          sleep:
                            type: object
                            properties:
                              seconds:
                                type: integer
                          tcpSocket:
                            type: object
                            properties:
                              host:
                                type: string
                              port:
                                x-kubernetes-preserve-unknown-fields: true
                      preStop:
                        type: object
                        properties:
                          exec:
                            type: object
                            properties:
                              command:
                                type: array
                                items:
                                  type: string
                          httpGet:
                            type: object
                            properties:
                              host:
                                type: string
                              httpHeaders:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                              path:
                                type: string
                              port:
                                x-kubernetes-preserve-unknown-fields: true
                              protocol:
                                type: string
                              scheme:
                                type: string
                          sleep:
                            type: object
                            properties:
                              seconds:
                                type: integer
                          tcpSocket:
                            type: object
                            properties:
                              host:
                                type: string
                              port:
                                x-kubernetes-preserve-unknown-fields: true
                      stopSignal:
                        type: string
                    description: The Spark container's Lifecycle hooks.
                  securityContext:
                    type: object
                    properties:
                      allowPrivilegeEscalation:
                        type: boolean
                      appArmorProfile:
                        type: object
                        properties:
                          localhostProfile:
                            type: string
                          type:
                            type: string
                      capabilities:
                        type: object
                        properties:
                          add:
                            type: array
                            items:
                              type: string
                          drop:
                            type: array
                            items:
                              type: string
                      privileged:
                        type: boolean
                      procMount:
                        type: string
                      readOnlyRootFilesystem:
                        type: boolean
                      runAsGroup:
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      runAsUser:
                        type: integer
                      seLinuxOptions:
                        type: object
                        properties:
                          level:
                            type: string
                          role:
                            type: string
                          type:
                            type: string
                          user:
                            type: string
                      seccompProfile:
                        type: object
                        properties:
                          localhostProfile:
                            type: string
                          type:
                            type: string
                      windowsOptions:
                        type: object
                        properties:
                          gmsaCredentialSpec:
                            type: string
                          gmsaCredentialSpecName:
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            type: string
                    description: The Spark container's SecurityContext.
                  podSecurityContext:
                    type: object
                    properties:
                      appArmorProfile:
                        type: object
                        properties:
                          localhostProfile:
                            type: string
                          type:
                            type: string
                      fsGroup:
                        type: integer
                      fsGroupChangePolicy:
                        type: string
                      runAsGroup:
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      runAsUser:
                        type: integer
                      seLinuxChangePolicy:
                        type: string
                      seLinuxOptions:
                        type: object
                        properties:
                          level:
                            type: string
                          role:
                            type: string
                          type:
                            type: string
                          user:
                            type: string
                      seccompProfile:
                        type: object
                        properties:
                          localhostProfile:
                            type: string
                          type:
                            type: string
                      supplementalGroups:
                        type: array
                        items:
                          type: integer
                      supplementalGroupsPolicy:
                        type: string
                      sysctls:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                      windowsOptions:
                        type: object
                        properties:
                          gmsaCredentialSpec:
                            type: string
                          gmsaCredentialSpecName:
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            type: string
                    description: The pod's PodSecurityContext.
                  sidecars:
                    type: array
                    items:
                      type: object
                      properties:
                        args:
                          type: array
                          items:
                            type: string
                        command:
                          type: array
                          items:
                            type: string
                        env:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                              value:
                                type: string
                              valueFrom:
                                type: object
                                properties:
                                  configMapKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  fieldRef:
                                    type: object
                                    properties:
                                      apiVersion:
                                        type: string
                                      fieldPath:
                                        type: string
                                  fileKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      optional:
                                        type: boolean
                                      path:
                                        type: string
                                      volumeName:
                                        type: string
                                  resourceFieldRef:
                                    type: object
                                    properties:
                                      containerName:
                                        type: string
                                      divisor:
                                        x-kubernetes-preserve-unknown-fields: true
                                      resource:
                                        type: string
                                  secretKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                        envFrom:
                          type: array
                          items:
                            type: object
                            properties:
                              configMapRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                              prefix:
                                type: string
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                        image:
                          type: string
                        imagePullPolicy:
                          type: string
                        lifecycle:
                          type: object
                          properties:
                            postStart:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                sleep:
                                  type: object
                                  properties:
                                    seconds:
                                      type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                            preStop:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                sleep:
                                  type: object
                                  properties:
                                    seconds:
                                      type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                            stopSignal:
                              type: string
                        livenessProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        name:
                          type: string
                        ports:
                          type: array
                          items:
                            type: object
                            properties:
                              containerPort:
                                type: integer
                              hostIP:
                                type: string
                              hostPort:
                                type: integer
                              name:
                                type: string
                              protocol:
                                type: string
                        readinessProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        resizePolicy:
                          type: array
                          items:
                            type: object
                            properties:
                              resourceName:
                                type: string
                              restartPolicy:
                                type: string
                        resources:
                          type: object
                          properties:
                            claims:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  request:
                                    type: string
                            limits:
                              type: object
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                            requests:
                              type: object
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                        restartPolicy:
                          type: string
                        restartPolicyRules:
                          type: array
                          items:
                            type: object
                            properties:
                              action:
                                type: string
                              exitCodes:
                                type: object
                                properties:
                                  operator:
                                    type: string
                                  values:
                                    type: array
                                    items:
                                      type: integer
                        securityContext:
                          type: object
                          properties:
                            allowPrivilegeEscalation:
                              type: boolean
                            appArmorProfile:
                              type: object
                              properties:
                                localhostProfile:
                                  type: string
                                type:
                                  type: string
                            capabilities:
                              type: object
                              properties:
                                add:
                                  type: array
                                  items:
                                    type: string
                                drop:
                                  type: array
                                  items:
                                    type: string
                            privileged:
                              type: boolean
                            procMount:
                              type: string
                            readOnlyRootFilesystem:
                              type: boolean
                            runAsGroup:
                              type: integer
                            runAsNonRoot:
                              type: boolean
                            runAsUser:
                              type: integer
                            seLinuxOptions:
                              type: object
                              properties:
                                level:
                                  type: string
                                role:
                                  type: string
                                type:
                                  type: string
                                user:
                                  type: string
                            seccompProfile:
                              type: object
                              properties:
                                localhostProfile:
                                  type: string
                                type:
                                  type: string
                            windowsOptions:
                              type: object
                              properties:
                                gmsaCredentialSpec:
                                  type: string
                                gmsaCredentialSpecName:
                                  type: string
                                hostProcess:
                                  type: boolean
                                runAsUserName:
                                  type: string
                        startupProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        stdin:
                          type: boolean
                        stdinOnce:
                          type: boolean
                        terminationMessagePath:
                          type: string
                        terminationMessagePolicy:
                          type: string
                        tty:
                          type: boolean
                        volumeDevices:
                          type: array
                          items:
                            type: object
                            properties:
                              devicePath:
                                type: string
                              name:
                                type: string
                        volumeMounts:
                          type: array
                          items:
                            type: object
                            properties:
                              bindMountOptions:
                                type: array
                                items:
                                  type: string
                              mountPath:
                                type: string
                              mountPropagation:
                                type: string
                              name:
                                type: string
                              readOnly:
                                type: boolean
                              recursiveReadOnly:
                                type: string
                              subPath:
                                type: string
                              subPathExpr:
                                type: string
                        workingDir:
                          type: string
                    description: Containers that run beside Spark's.
                  initContainers:
                    type: array
                    items:
                      type: object
                      properties:
                        args:
                          type: array
                          items:
                            type: string
                        command:
                          type: array
                          items:
                            type: string
                        env:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                              value:
                                type: string
                              valueFrom:
                                type: object
                                properties:
                                  configMapKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  fieldRef:
                                    type: object
                                    properties:
                                      apiVersion:
                                        type: string
                                      fieldPath:
                                        type: string
                                  fileKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      optional:
                                        type: boolean
                                      path:
                                        type: string
                                      volumeName:
                                        type: string
                                  resourceFieldRef:
                                    type: object
                                    properties:
                                      containerName:
                                        type: string
                                      divisor:
                                        x-kubernetes-preserve-unknown-fields: true
                                      resource:
                                        type: string
                                  secretKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                        envFrom:
                          type: array
                          items:
                            type: object
                            properties:
                              configMapRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                              prefix:
                                type: string
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                        image:
                          type: string
                        imagePullPolicy:
                          type: string
                        lifecycle:
                          type: object
                          properties:
                            postStart:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                sleep:
                                  type: object
                                  properties:
                                    seconds:
                                      type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                            preStop:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                sleep:
                                  type: object
                                  properties:
                                    seconds:
                                      type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                            stopSignal:
                              type: string
                        livenessProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        name:
                          type: string
                        ports:
                          type: array
                          items:
                            type: object
                            properties:
                              containerPort:
                                type: integer
                              hostIP:
                                type: string
                              hostPort:
                                type: integer
                              name:
                                type: string
                              protocol:
                                type: string
                        readinessProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        resizePolicy:
                          type: array
                          items:
                            type: object
                            properties:
                              resourceName:
                                type: string
                              restartPolicy:
                                type: string
                        resources:
                          type: object
                          properties:
                            claims:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  request:
                                    type: string
                            limits:
                              type: object
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                            requests:
                              type: object
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                        restartPolicy:
                          type: string
                        restartPolicyRules:
                          type: array
                          items:
                            type: object
                            properties:
                              action:
                                type: string
                              exitCodes:
                                type: object
                                properties:
                                  operator:
                                    type: string
                                  values:
                                    type: array
                                    items:
                                      type: integer
                        securityContext:
                          type: object
                          properties:
                            allowPrivilegeEscalation:
                              type: boolean
                            appArmorProfile:
                              type: object
                              properties:
                                localhostProfile:
                                  type: string
                                type:
                                  type: string
                            capabilities:
                              type: object
                              properties:
                                add:
                                  type: array
                                  items:
                                    type: string
                                drop:
                                  type: array
                                  items:
                                    type: string
                            privileged:
                              type: boolean
                            procMount:
                              type: string
                            readOnlyRootFilesystem:
                              type: boolean
                            runAsGroup:
                              type: integer
                            runAsNonRoot:
                              type: boolean
                            runAsUser:
                              type: integer
                            seLinuxOptions:
                              type: object
                              properties:
                                level:
                                  type: string
                                role:
                                  type: string
                                type:
                                  type: string
                                user:
                                  type: string
                            seccompProfile:
                              type: object
                              properties:
                                localhostProfile:
                                  type: string
                                type:
                                  type: string
                            windowsOptions:
                              type: object
                              properties:
                                gmsaCredentialSpec:
                                  type: string
                                gmsaCredentialSpecName:
                                  type: string
                                hostProcess:
                                  type: boolean
                                runAsUserName:
                                  type: string
                        startupProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        stdin:
                          type: boolean
                        stdinOnce:
                          type: boolean
                        terminationMessagePath:
                          type: string
                        terminationMessagePolicy:
                          type: string
                        tty:
                          type: boolean
                        volumeDevices:
                          type: array
                          items:
                            type: object
                            properties:
                              devicePath:
                                type: string
                              name:
                                type: string
                        volumeMounts:
                          type: array
                          items:
                            type: object
                            properties:
                              bindMountOptions:
                                type: array
                                items:
                                  type: string
                              mountPath:
                                type: string
                              mountPropagation:
                                type: string
                              name:
                                type: string
                              readOnly:
                                type: boolean
                              recursiveReadOnly:
                                type: string
                              subPath:
                                type: string
                              subPathExpr:
                                type: string
                        workingDir:
                          type: string
                    description: Containers that run before Spark's.
                  nodeSelector:
                    type: object
                    additionalProperties:
                      type: string
                    description: Node labels to require, over `spec.nodeSelector`.
                  affinity:
                    type: object
                    properties:
                      nodeAffinity:
                        type: object
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                preference:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchFields:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                weight:
                                  type: integer
                          requiredDuringSchedulingIgnoredDuringExecution:
                            type: object
                            properties:
                              nodeSelectorTerms:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchFields:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                      podAffinity:
                        type: object
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                podAffinityTerm:
                                  type: object
                                  properties:
                                    labelSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    matchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    mismatchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    namespaceSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    namespaces:
                                      type: array
                                      items:
                                        type: string
                                    topologyKey:
                                      type: string
                                weight:
                                  type: integer
                          requiredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                labelSelector:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                matchLabelKeys:
                                  type: array
                                  items:
                                    type: string
                                mismatchLabelKeys:
                                  type: array
                                  items:
                                    type: string
                                namespaceSelector:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                namespaces:
                                  type: array
                                  items:
                                    type: string
                                topologyKey:
                                  type: string
                      podAntiAffinity:
                        type: object
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                podAffinityTerm:
                                  type: object
                                  properties:
                                    labelSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    matchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    mismatchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    namespaceSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    namespaces:
                                      type: array
                                      items:
                                        type: string
                                    topologyKey:
                                      type: string
                                weight:
                                  type: integer
                          requiredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                labelSelector:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                matchLabelKeys:
                                  type: array
                                  items:
                                    type: string
                                mismatchLabelKeys:
                                  type: array
                                  items:
                                    type: string
                                namespaceSelector:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                namespaces:
                                  type: array
                                  items:
                                    type: string
                                topologyKey:
                                  type: string
                    description: The pod's Affinity.
                  tolerations:
                    type: array
                    items:
                      type: object
                      properties:
                        effect:
                          type: string
                        key:
                          type: string
                        operator:
                          type: string
                        tolerationSeconds:
                          type: integer
                        value:
                          type: string
                    description: The pod's Tolerations.
                  schedulerName:
                    type: string
                    description: The pod's scheduler, unless `spec.batchScheduler` names one.
                  priorityClassName:
                    type: string
                    description: The pod's PriorityClass.
                  hostNetwork:
                    type: boolean
                    description: Whether the pod uses the node's network.
                  hostAliases:
                    type: array
                    items:
                      type: object
                      properties:
                        hostnames:
                          type: array
                          items:
                            type: string
                        ip:
                          type: string
                    description: HostAliases for /etc/hosts.
                  dnsConfig:
                    type: object
                    properties:
                      nameservers:
                        type: array
                        items:
                          type: string
                      options:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                      searches:
                        type: array
                        items:
                          type: string
                    description: The pod's PodDNSConfig.
                  shareProcessNamespace:
                    type: boolean
                    description: Whether the pod's containers see each other's processes.
                  terminationGracePeriodSeconds:
                    type: integer
                    format: int64
                    description: Seconds between SIGTERM and SIGKILL.
                  podName:
                    type: string
                    description: The pod's name. Default `<name>-driver`.
                  kubernetesMaster:
                    type: string
                    description: The API server's URL, as the driver reaches it.
                  serviceLabels:
                    type: object
                    additionalProperties:
                      type: string
                    description: Labels for the driver's headless Service.
                  serviceAnnotations:
                    type: object
                    additionalProperties:
                      type: string
                    description: Annotations for the driver's headless Service.
              executor:
                type: object
                description: The executor pods.
                properties:
                  template:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: A PodTemplateSpec to start from. The other fields are laid over it.
                  image:
                    type: string
                    description: The image, if not `spec.image`.
                  cores:
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                    description: Cores that Spark uses, and the default CPU request. Default 1.
                  coreRequest:
                    type: string
                    description: The CPU request, if not `cores`.
                  coreLimit:
                    type: string
                    description: The CPU limit.
                  memory:
                    type: string
                    description: The JVM's heap, in Spark's units (`m` is MiB), `Mi` or `Gi`. Default
                      1g.
                  memoryOverhead:
                    type: string
                    description: Memory requested besides the heap.
                  memoryLimit:
                    type: string
                    description: 'The memory limit, if above the request: a size as for `memory`, or a
                      quantity.'
                  gpu:
                    type: object
                    description: Devices for the Spark container.
                    properties:
                      name:
                        type: string
                        description: The resource that the device plugin offers.
                      quantity:
                        type: integer
                        format: int64
                        description: How many each pod gets.
                  javaOptions:
                    type: string
                    description: Extra options for the JVM.
                  serviceAccount:
                    type: string
                    description: The pod's service account.
                  labels:
                    type: object
                    additionalProperties:
                      type: string
                    description: Labels for the pod.
                  annotations:
                    type: object
                    additionalProperties:
                      type: string
                    description: Annotations for the pod.
                  env:
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                        valueFrom:
                          type: object
                          properties:
                            configMapKeyRef:
                              type: object
                              properties:
                                key:
                                  type: string
                                name:
                                  type: string
                                optional:
                                  type: boolean
                            fieldRef:
                              type: object
                              properties:
                                apiVersion:
                                  type: string
                                fieldPath:
                                  type: string
                            fileKeyRef:
                              type: object
                              properties:
                                key:
                                  type: string
                                optional:
                                  type: boolean
                                path:
                                  type: string
                                volumeName:
                                  type: string
                            resourceFieldRef:
                              type: object
                              properties:
                                containerName:
                                  type: string
                                divisor:
                                  x-kubernetes-preserve-unknown-fields: true
                                resource:
                                  type: string
                            secretKeyRef:
                              type: object
                              properties:
                                key:
                                  type: string
                                name:
                                  type: string
                                optional:
                                  type: boolean
                    description: EnvVars for the Spark container.
                  envVars:
                    type: object
                    additionalProperties:
                      type: string
                    description: Variables as plain names and values.
                  envFrom:
                    type: array
                    items:
                      type: object
                      properties:
                        configMapRef:
                          type: object
                          properties:
                            name:
                              type: string
                            optional:
                              type: boolean
                        prefix:
                          type: string
                        secretRef:
                          type: object
                          properties:
                            name:
                              type: string
                            optional:
                              type: boolean
                    description: EnvFromSources for the Spark container.
                  envSecretKeyRefs:
                    type: object
                    additionalProperties:
                      type: object
                      description: One entry of a Secret.
                      properties:
                        name:
                          type: string
                          description: The Secret's name.
                        key:
                          type: string
                          description: The entry's key.
                    description: Variables taken from Secrets, by the variable's name.
                  configMaps:
                    type: array
                    items:
                      type: object
                      description: A ConfigMap and where it appears.
                      properties:
                        name:
                          type: string
                          description: The ConfigMap's name.
                        path:
                          type: string
                          description: The folder to mount it at, read-only.
                    description: ConfigMaps to mount.
                  secrets:
                    type: array
                    items:
                      type: object
                      description: A Secret and where it appears.
                      properties:
                        name:
                          type: string
                          description: The Secret's name.
                        path:
                          type: string
                          description: The folder to mount it at.
                        secretType:
                          type: string
                          description: '`GCPServiceAccount` points GOOGLE_APPLICATION_CREDENTIALS at its
                            `key.json`, and `HadoopDelegationToken` points HADOOP_TOKEN_FILE_LOCATION
                            at its `hadoop.token`. Any other type, such as `Generic`, is only mounted.'
                    description: Secrets to mount.
                  volumeMounts:
                    type: array
                    items:
                      type: object
                      properties:
                        bindMountOptions:
                          type: array
                          items:
                            type: string
                        mountPath:
                          type: string
                        mountPropagation:
                          type: string
                        name:
                          type: string
                        readOnly:
                          type: boolean
                        recursiveReadOnly:
                          type: string
                        subPath:
                          type: string
                        subPathExpr:
                          type: string
                    description: VolumeMounts of `spec.volumes`. Spark keeps scratch data on those named
                      `spark-local-dir-*`.
                  ports:
                    type: array
                    items:
                      type: object
                      description: A port of the Spark container.
                      properties:
                        name:
                          type: string
                          description: The port's name.
                        protocol:
                          type: string
                          description: '`TCP` (the default), `UDP` or `SCTP`.'
                        containerPort:
                          type: integer
                          format: int32
                          minimum: -2147483648
                          maximum: 2147483647
                          description: The port's number.
                    description: More ports for the Spark container.
                  lifecycle:
                    type: object
                    properties:
                      postStart:
                        type: object
                        properties:
                          exec:
                            type: object
                            properties:
                              command:
                                type: array
                                items:
                                  type: string
                          httpGet:
                            type: object
                            properties:
                              host:
                                type: string
                              httpHeaders:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                              path:
                                type: string
                              port:
                                x-kubernetes-preserve-unknown-fields: true
                              protocol:
                                type: string
                              scheme:
                                type: string
                          sleep:
                            type: object
                            properties:
                              seconds:
                                type: integer
                          tcpSocket:
                            type: object
                            properties:
                              host:
                                type: string
                              port:
                                x-kubernetes-preserve-unknown-fields: true
                      preStop:
                        type: object
                        properties:
                          exec:
                            type: object
                            properties:
                              command:
                                type: array
                                items:
                                  type: string
                          httpGet:
                            type: object
                            properties:
                              host:
                                type: string
                              httpHeaders:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name:
                                      type: string
                                    value:
                                      type: string
                              path:
                                type: string
                              port:
                                x-kubernetes-preserve-unknown-fields: true
                              protocol:
                                type: string
                              scheme:
                                type: string
                          sleep:
                            type: object
                            properties:
                              seconds:
                                type: integer
                          tcpSocket:
                            type: object
                            properties:
                              host:
                                type: string
                              port:
                                x-kubernetes-preserve-unknown-fields: true
                      stopSignal:
                        type: string
                    description: The Spark container's Lifecycle hooks.
                  securityContext:
                    type: object
                    properties:
                      allowPrivilegeEscalation:
                        type: boolean
                      appArmorProfile:
                        type: object
                        properties:
                          localhostProfile:
                            type: string
                          type:
                            type: string
                      capabilities:
                        type: object
                        properties:
                          add:
                            type: array
                            items:
                              type: string
                          drop:
                            type: array
                            items:
                              type: string
                      privileged:
                        type: boolean
                      procMount:
                        type: string
                      readOnlyRootFilesystem:
                        type: boolean
                      runAsGroup:
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      runAsUser:
                        type: integer
                      seLinuxOptions:
                        type: object
                        properties:
                          level:
                            type: string
                          role:
                            type: string
                          type:
                            type: string
                          user:
                            type: string
                      seccompProfile:
                        type: object
                        properties:
                          localhostProfile:
                            type: string
                          type:
                            type: string
                      windowsOptions:
                        type: object
                        properties:
                          gmsaCredentialSpec:
                            type: string
                          gmsaCredentialSpecName:
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            type: string
                    description: The Spark container's SecurityContext.
                  podSecurityContext:
                    type: object
                    properties:
                      appArmorProfile:
                        type: object
                        properties:
                          localhostProfile:
                            type: string
                          type:
                            type: string
                      fsGroup:
                        type: integer
                      fsGroupChangePolicy:
                        type: string
                      runAsGroup:
                        type: integer
                      runAsNonRoot:
                        type: boolean
                      runAsUser:
                        type: integer
                      seLinuxChangePolicy:
                        type: string
                      seLinuxOptions:
                        type: object
                        properties:
                          level:
                            type: string
                          role:
                            type: string
                          type:
                            type: string
                          user:
                            type: string
                      seccompProfile:
                        type: object
                        properties:
                          localhostProfile:
                            type: string
                          type:
                            type: string
                      supplementalGroups:
                        type: array
                        items:
                          type: integer
                      supplementalGroupsPolicy:
                        type: string
                      sysctls:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                      windowsOptions:
                        type: object
                        properties:
                          gmsaCredentialSpec:
                            type: string
                          gmsaCredentialSpecName:
                            type: string
                          hostProcess:
                            type: boolean
                          runAsUserName:
                            type: string
                    description: The pod's PodSecurityContext.
                  sidecars:
                    type: array
                    items:
                      type: object
                      properties:
                        args:
                          type: array
                          items:
                            type: string
                        command:
                          type: array
                          items:
                            type: string
                        env:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                              value:
                                type: string
                              valueFrom:
                                type: object
                                properties:
                                  configMapKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  fieldRef:
                                    type: object
                                    properties:
                                      apiVersion:
                                        type: string
                                      fieldPath:
                                        type: string
                                  fileKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      optional:
                                        type: boolean
                                      path:
                                        type: string
                                      volumeName:
                                        type: string
                                  resourceFieldRef:
                                    type: object
                                    properties:
                                      containerName:
                                        type: string
                                      divisor:
                                        x-kubernetes-preserve-unknown-fields: true
                                      resource:
                                        type: string
                                  secretKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                        envFrom:
                          type: array
                          items:
                            type: object
                            properties:
                              configMapRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                              prefix:
                                type: string
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                        image:
                          type: string
                        imagePullPolicy:
                          type: string
                        lifecycle:
                          type: object
                          properties:
                            postStart:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                sleep:
                                  type: object
                                  properties:
                                    seconds:
                                      type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                            preStop:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                sleep:
                                  type: object
                                  properties:
                                    seconds:
                                      type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                            stopSignal:
                              type: string
                        livenessProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        name:
                          type: string
                        ports:
                          type: array
                          items:
                            type: object
                            properties:
                              containerPort:
                                type: integer
                              hostIP:
                                type: string
                              hostPort:
                                type: integer
                              name:
                                type: string
                              protocol:
                                type: string
                        readinessProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        resizePolicy:
                          type: array
                          items:
                            type: object
                            properties:
                              resourceName:
                                type: string
                              restartPolicy:
                                type: string
                        resources:
                          type: object
                          properties:
                            claims:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  request:
                                    type: string
                            limits:
                              type: object
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                            requests:
                              type: object
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                        restartPolicy:
                          type: string
                        restartPolicyRules:
                          type: array
                          items:
                            type: object
                            properties:
                              action:
                                type: string
                              exitCodes:
                                type: object
                                properties:
                                  operator:
                                    type: string
                                  values:
                                    type: array
                                    items:
                                      type: integer
                        securityContext:
                          type: object
                          properties:
                            allowPrivilegeEscalation:
                              type: boolean
                            appArmorProfile:
                              type: object
                              properties:
                                localhostProfile:
                                  type: string
                                type:
                                  type: string
                            capabilities:
                              type: object
                              properties:
                                add:
                                  type: array
                                  items:
                                    type: string
                                drop:
                                  type: array
                                  items:
                                    type: string
                            privileged:
                              type: boolean
                            procMount:
                              type: string
                            readOnlyRootFilesystem:
                              type: boolean
                            runAsGroup:
                              type: integer
                            runAsNonRoot:
                              type: boolean
                            runAsUser:
                              type: integer
                            seLinuxOptions:
                              type: object
                              properties:
                                level:
                                  type: string
                                role:
                                  type: string
                                type:
                                  type: string
                                user:
                                  type: string
                            seccompProfile:
                              type: object
                              properties:
                                localhostProfile:
                                  type: string
                                type:
                                  type: string
                            windowsOptions:
                              type: object
                              properties:
                                gmsaCredentialSpec:
                                  type: string
                                gmsaCredentialSpecName:
                                  type: string
                                hostProcess:
                                  type: boolean
                                runAsUserName:
                                  type: string
                        startupProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        stdin:
                          type: boolean
                        stdinOnce:
                          type: boolean
                        terminationMessagePath:
                          type: string
                        terminationMessagePolicy:
                          type: string
                        tty:
                          type: boolean
                        volumeDevices:
                          type: array
                          items:
                            type: object
                            properties:
                              devicePath:
                                type: string
                              name:
                                type: string
                        volumeMounts:
                          type: array
                          items:
                            type: object
                            properties:
                              bindMountOptions:
                                type: array
                                items:
                                  type: string
                              mountPath:
                                type: string
                              mountPropagation:
                                type: string
                              name:
                                type: string
                              readOnly:
                                type: boolean
                              recursiveReadOnly:
                                type: string
                              subPath:
                                type: string
                              subPathExpr:
                                type: string
                        workingDir:
                          type: string
                    description: Containers that run beside Spark's.
                  initContainers:
                    type: array
                    items:
                      type: object
                      properties:
                        args:
                          type: array
                          items:
                            type: string
                        command:
                          type: array
                          items:
                            type: string
                        env:
                          type: array
                          items:
                            type: object
                            properties:
                              name:
                                type: string
                              value:
                                type: string
                              valueFrom:
                                type: object
                                properties:
                                  configMapKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  fieldRef:
                                    type: object
                                    properties:
                                      apiVersion:
                                        type: string
                                      fieldPath:
                                        type: string
                                  fileKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      optional:
                                        type: boolean
                                      path:
                                        type: string
                                      volumeName:
                                        type: string
                                  resourceFieldRef:
                                    type: object
                                    properties:
                                      containerName:
                                        type: string
                                      divisor:
                                        x-kubernetes-preserve-unknown-fields: true
                                      resource:
                                        type: string
                                  secretKeyRef:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                        envFrom:
                          type: array
                          items:
                            type: object
                            properties:
                              configMapRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                              prefix:
                                type: string
                              secretRef:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                        image:
                          type: string
                        imagePullPolicy:
                          type: string
                        lifecycle:
                          type: object
                          properties:
                            postStart:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                sleep:
                                  type: object
                                  properties:
                                    seconds:
                                      type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                            preStop:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                sleep:
                                  type: object
                                  properties:
                                    seconds:
                                      type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                            stopSignal:
                              type: string
                        livenessProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        name:
                          type: string
                        ports:
                          type: array
                          items:
                            type: object
                            properties:
                              containerPort:
                                type: integer
                              hostIP:
                                type: string
                              hostPort:
                                type: integer
                              name:
                                type: string
                              protocol:
                                type: string
                        readinessProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        resizePolicy:
                          type: array
                          items:
                            type: object
                            properties:
                              resourceName:
                                type: string
                              restartPolicy:
                                type: string
                        resources:
                          type: object
                          properties:
                            claims:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  request:
                                    type: string
                            limits:
                              type: object
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                            requests:
                              type: object
                              additionalProperties:
                                x-kubernetes-preserve-unknown-fields: true
                        restartPolicy:
                          type: string
                        restartPolicyRules:
                          type: array
                          items:
                            type: object
                            properties:
                              action:
                                type: string
                              exitCodes:
                                type: object
                                properties:
                                  operator:
                                    type: string
                                  values:
                                    type: array
                                    items:
                                      type: integer
                        securityContext:
                          type: object
                          properties:
                            allowPrivilegeEscalation:
                              type: boolean
                            appArmorProfile:
                              type: object
                              properties:
                                localhostProfile:
                                  type: string
                                type:
                                  type: string
                            capabilities:
                              type: object
                              properties:
                                add:
                                  type: array
                                  items:
                                    type: string
                                drop:
                                  type: array
                                  items:
                                    type: string
                            privileged:
                              type: boolean
                            procMount:
                              type: string
                            readOnlyRootFilesystem:
                              type: boolean
                            runAsGroup:
                              type: integer
                            runAsNonRoot:
                              type: boolean
                            runAsUser:
                              type: integer
                            seLinuxOptions:
                              type: object
                              properties:
                                level:
                                  type: string
                                role:
                                  type: string
                                type:
                                  type: string
                                user:
                                  type: string
                            seccompProfile:
                              type: object
                              properties:
                                localhostProfile:
                                  type: string
                                type:
                                  type: string
                            windowsOptions:
                              type: object
                              properties:
                                gmsaCredentialSpec:
                                  type: string
                                gmsaCredentialSpecName:
                                  type: string
                                hostProcess:
                                  type: boolean
                                runAsUserName:
                                  type: string
                        startupProbe:
                          type: object
                          properties:
                            exec:
                              type: object
                              properties:
                                command:
                                  type: array
                                  items:
                                    type: string
                            failureThreshold:
                              type: integer
                            grpc:
                              type: object
                              properties:
                                mode:
                                  type: string
                                port:
                                  type: integer
                                service:
                                  type: string
                            httpGet:
                              type: object
                              properties:
                                host:
                                  type: string
                                httpHeaders:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      value:
                                        type: string
                                path:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                                protocol:
                                  type: string
                                scheme:
                                  type: string
                            initialDelaySeconds:
                              type: integer
                            periodSeconds:
                              type: integer
                            successThreshold:
                              type: integer
                            tcpSocket:
                              type: object
                              properties:
                                host:
                                  type: string
                                port:
                                  x-kubernetes-preserve-unknown-fields: true
                            terminationGracePeriodSeconds:
                              type: integer
                            timeoutSeconds:
                              type: integer
                        stdin:
                          type: boolean
                        stdinOnce:
                          type: boolean
                        terminationMessagePath:
                          type: string
                        terminationMessagePolicy:
                          type: string
                        tty:
                          type: boolean
                        volumeDevices:
                          type: array
                          items:
                            type: object
                            properties:
                              devicePath:
                                type: string
                              name:
                                type: string
                        volumeMounts:
                          type: array
                          items:
                            type: object
                            properties:
                              bindMountOptions:
                                type: array
                                items:
                                  type: string
                              mountPath:
                                type: string
                              mountPropagation:
                                type: string
                              name:
                                type: string
                              readOnly:
                                type: boolean
                              recursiveReadOnly:
                                type: string
                              subPath:
                                type: string
                              subPathExpr:
                                type: string
                        workingDir:
                          type: string
                    description: Containers that run before Spark's.
                  nodeSelector:
                    type: object
                    additionalProperties:
                      type: string
                    description: Node labels to require, over `spec.nodeSelector`.
                  affinity:
                    type: object
                    properties:
                      nodeAffinity:
                        type: object
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                preference:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchFields:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                weight:
                                  type: integer
                          requiredDuringSchedulingIgnoredDuringExecution:
                            type: object
                            properties:
                              nodeSelectorTerms:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchFields:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                      podAffinity:
                        type: object
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                podAffinityTerm:
                                  type: object
                                  properties:
                                    labelSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    matchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    mismatchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    namespaceSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    namespaces:
                                      type: array
                                      items:
                                        type: string
                                    topologyKey:
                                      type: string
                                weight:
                                  type: integer
                          requiredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                labelSelector:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                matchLabelKeys:
                                  type: array
                                  items:
                                    type: string
                                mismatchLabelKeys:
                                  type: array
                                  items:
                                    type: string
                                namespaceSelector:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                namespaces:
                                  type: array
                                  items:
                                    type: string
                                topologyKey:
                                  type: string
                      podAntiAffinity:
                        type: object
                        properties:
                          preferredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                podAffinityTerm:
                                  type: object
                                  properties:
                                    labelSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    matchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    mismatchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    namespaceSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    namespaces:
                                      type: array
                                      items:
                                        type: string
                                    topologyKey:
                                      type: string
                                weight:
                                  type: integer
                          requiredDuringSchedulingIgnoredDuringExecution:
                            type: array
                            items:
                              type: object
                              properties:
                                labelSelector:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                matchLabelKeys:
                                  type: array
                                  items:
                                    type: string
                                mismatchLabelKeys:
                                  type: array
                                  items:
                                    type: string
                                namespaceSelector:
                                  type: object
                                  properties:
                                    matchExpressions:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            type: array
                                            items:
                                              type: string
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                namespaces:
                                  type: array
                                  items:
                                    type: string
                                topologyKey:
                                  type: string
                    description: The pod's Affinity.
                  tolerations:
                    type: array
                    items:
                      type: object
                      properties:
                        effect:
                          type: string
                        key:
                          type: string
                        operator:
                          type: string
                        tolerationSeconds:
                          type: integer
                        value:
                          type: string
                    description: The pod's Tolerations.
                  schedulerName:
                    type: string
                    description: The pod's scheduler, unless `spec.batchScheduler` names one.
                  priorityClassName:
                    type: string
                    description: The pod's PriorityClass.
                  hostNetwork:
                    type: boolean
                    description: Whether the pod uses the node's network.
                  hostAliases:
                    type: array
                    items:
                      type: object
                      properties:
                        hostnames:
                          type: array
                          items:
                            type: string
                        ip:
                          type: string
                    description: HostAliases for /etc/hosts.
                  dnsConfig:
                    type: object
                    properties:
                      nameservers:
                        type: array
                        items:
                          type: string
                      options:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                      searches:
                        type: array
                        items:
                          type: string
                    description: The pod's PodDNSConfig.
                  shareProcessNamespace:
                    type: boolean
                    description: Whether the pod's containers see each other's processes.
                  terminationGracePeriodSeconds:
                    type: integer
                    format: int64
                    description: Seconds between SIGTERM and SIGKILL.
                  instances:
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                    description: How many to start. Default 1, unless allocation is dynamic.
                  deleteOnTermination:
                    type: boolean
                    description: Whether an executor's pod is deleted once it ends. Default true.
              dynamicAllocation:
                type: object
                description: Executors that come and go with the load.
                properties:
                  enabled:
                    type: boolean
                    description: Whether the other fields here apply.
                  initialExecutors:
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    description: How many to start with.
                  minExecutors:
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    description: The fewest to keep.
                  maxExecutors:
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    description: The most to ask for.
                  shuffleTrackingEnabled:
                    type: boolean
                    description: Whether executors that hold shuffle data stay. Default true.
                  shuffleTrackingTimeout:
                    type: integer
                    format: int64
                    description: Milliseconds that shuffle data keeps an idle executor.
              managedBy:
                type: string
                enum:
                - ''
                - kueue.x-k8s.io/multikueue
                - sparkoperator.k8s.io/spark-operator
                description: 'The controller that runs the application: by default, this operator. An
                  existing application cannot move to another controller.'
              suspend:
                type: boolean
                description: Whether the application is held, with no pods.
              restartPolicy:
                type: object
                description: When the application runs again.
                properties:
                  type:
                    type: string
                    enum:
                    - ''
                    - Always
                    - Never
                    - OnFailure
                    description: '`Never` (the default), `OnFailure`, or `Always`, even after success.'
                  onFailureRetries:
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                    description: How often `OnFailure` retries a failed run. Default 0.
                  onFailureRetryInterval:
                    type: integer
                    format: int64
                    minimum: 1
                    description: Seconds before a rerun, times the attempts. Default 5.
                  onSubmissionFailureRetries:
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                    description: How often `OnFailure` retries a refused submission. Default 0.
                  onSubmissionFailureRetryInterval:
                    type: integer
                    format: int64
                    minimum: 1
                    description: Seconds before resubmitting, times the attempts. Default 5.
              timeToLiveSeconds:
                type: integer
                format: int64
                description: Seconds after its end at which the application is deleted.
              failureRetries:
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
                description: Ignored, as in Kubeflow. Use `restartPolicy.onFailureRetries`.
              retryInterval:
                type: integer
                format: int64
                description: Ignored, as in Kubeflow. Use `restartPolicy.onFailureRetryInterval`.
              monitoring:
                type: object
                description: Metrics for Prometheus.
                properties:
                  exposeDriverMetrics:
                    type: boolean
                    description: Whether the driver exports.
                  exposeExecutorMetrics:
                    type: boolean
                    description: Whether executors export.
                  metricsProperties:
                    type: string
                    description: The text of `metrics.properties`, in place of Stoker's.
                  metricsPropertiesFile:
                    type: string
                    description: That file's path in the image, over `metricsProperties`.
                  prometheus:
                    type: object
                    description: The JMX exporter. Without it, the other fields do nothing.
                    properties:
                      jmxExporterJar:
                        type: string
                        description: The agent's path in the image.
                      port:
                        type: integer
                        format: int64
                        minimum: 1024
                        maximum: 49151
                        description: Its port. Default 8090.
                      portName:
                        type: string
                        description: The port's name. Default `jmx-exporter`.
                      configFile:
                        type: string
                        description: Its configuration's path in the image, over `configuration`.
                      configuration:
                        type: string
                        description: Its configuration, in place of Stoker's rules.
              sparkUIOptions:
                type: object
                description: The web UI's Service and Ingress.
                properties:
                  servicePort:
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    description: The Service's port.
                  servicePortName:
                    type: string
                    description: That port's name.
                  serviceType:
                    type: string
                    description: The Service's type. Default `ClusterIP`.
                  serviceLabels:
                    type: object
                    additionalProperties:
                      type: string
                    description: Labels for the Service.
                  serviceAnnotations:
                    type: object
                    additionalProperties:
                      type: string
                    description: Annotations for the Service.
                  ingressAnnotations:
                    type: object
                    additionalProperties:
                      type: string
                    description: Annotations for the Ingress, in place of `--ingress-annotations`.
                  ingressTLS:
                    type: array
                    items:
                      type: object
                      properties:
                        hosts:
                          type: array
                          items:
                            type: string
                        secretName:
                          type: string
                    description: IngressTLS entries, in place of `--ingress-tls`.
              driverIngressOptions:
                type: array
                items:
                  type: object
                  description: A port of the driver, published through a Service and an Ingress.
                  properties:
                    servicePort:
                      type: integer
                      format: int32
                      minimum: -2147483648
                      maximum: 2147483647
                      description: The Service's port.
                    servicePortName:
                      type: string
                      description: That port's name.
                    serviceType:
                      type: string
                      description: The Service's type. Default `ClusterIP`.
                    serviceLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels for the Service.
                    serviceAnnotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations for the Service.
                    ingressAnnotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations for the Ingress, in place of `--ingress-annotations`.
                    ingressTLS:
                      type: array
                      items:
                        type: object
                        properties:
                          hosts:
                            type: array
                            items:
                              type: string
                          secretName:
                            type: string
                      description: IngressTLS entries, in place of `--ingress-tls`.
                    ingressURLFormat:
                      type: string
                      description: The Ingress's URL, with `{{$appName}}`, `{{$appNamespace}}` and `{{$appId}}`.
                        `--allowed-ingress-hosts` must allow it.
                description: More ports of the driver to publish.
              driverPodDisruptionBudget:
                type: boolean
                description: Whether a drain must wait for the driver. Needs `--enable-driver-pdb`.
              batchScheduler:
                type: string
                description: The scheduler of all pods. With `--enable-batch-scheduler`, `volcano`, `yunikorn`
                  and any of `--kube-scheduler-names` schedule them as a gang.
              batchSchedulerOptions:
                type: object
                description: Settings for the batch scheduler.
                properties:
                  queue:
                    type: string
                    description: The Volcano or YuniKorn queue.
                  priorityClassName:
                    type: string
                    description: The Volcano PodGroup's PriorityClass.
                  resources:
                    type: object
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: The PodGroup's minimum, in place of the sum of the pods' requests.
            required:
            - mainApplicationFile
            x-kubernetes-validations:
            - rule: (has(self.managedBy) && !(self.managedBy in ['', 'sparkoperator.k8s.io/spark-operator']))
                == (has(oldSelf.managedBy) && !(oldSelf.managedBy in ['', 'sparkoperator.k8s.io/spark-operator']))
              message: managedBy is immutable; delete the application and create it again
          status:
            type: object
            description: The observed state of a SparkApplication.
            properties:
              applicationState:
                type: object
                description: The state, and why the last run failed.
                properties:
                  state:
                    type: string
                  errorMessage:
                    type: string
              driverInfo:
                type: object
                description: Where to find the driver and its web UI.
                properties:
                  podName:
                    type: string
                  webUIServiceName:
                    type: string
                  webUIAddress:
                    type: string
                  webUIPort:
                    type: integer
                    format: int64
                  webUIIngressName:
                    type: string
                  webUIIngressAddress:
                    type: string
              sparkApplicationId:
                type: string
              submissionID:
                type: string
              lastSubmissionAttemptTime:
                type: string
                format: date-time
                nullable: true
              terminationTime:
                type: string
                format: date-time
                nullable: true
              executionAttempts:
                type: integer
                format: int64
              submissionAttempts:
                type: integer
                format: int64
              executorState:
                type: object
                additionalProperties:
                  type: string
              executors:
                type: object
                description: Exact numbers of executor pods, whatever the cap on `executorState`.
                properties:
                  pending:
                    type: integer
                    format: int64
                  running:
                    type: integer
                    format: int64
              executorDeaths:
                type: object
                description: How many of a run's executors died of each cause, and the latest few.
                properties:
                  containerOOM:
                    type: integer
                    format: int64
                  heapOOM:
                    type: integer
                    format: int64
                  evicted:
                    type: integer
                    format: int64
                  preempted:
                    type: integer
                    format: int64
                  other:
                    type: integer
                    format: int64
                  samples:
                    type: array
                    items:
                      type: object
                      description: One executor that died.
                      properties:
                        pod:
                          type: string
                        class:
                          type: string
                        message:
                          type: string
                      required:
                      - pod
                      - class
              progress:
                type: object
                description: Counts over all Spark jobs that the run has started so far. More jobs may
                  follow.
                properties:
                  completedTasks:
                    type: integer
                    format: int64
                  activeTasks:
                    type: integer
                    format: int64
                  failedTasks:
                    type: integer
                    format: int64
                  totalTasks:
                    type: integer
                    format: int64
                  completedStages:
                    type: integer
                    format: int64
                  activeStages:
                    type: integer
                    format: int64
                  failedStages:
                    type: integer
                    format: int64
                  completedJobs:
                    type: integer
                    format: int64
                  activeJobs:
                    type: integer
                    format: int64
                  failedJobs:
                    type: integer
                    format: int64
                  lastTaskTime:
                    type: string
                    format: date-time
                    nullable: true
                  usualSeconds:
                    type: integer
                    format: int64
                required:
                - completedTasks
                - activeTasks
                - failedTasks
                - totalTasks
              conditions:
                type: array
                items:
                  type: object
                  description: A standard Kubernetes condition.
                  properties:
                    type:
                      type: string
                    status:
                      type: string
                    reason:
                      type: string
                    message:
                      type: string
                    lastTransitionTime:
                      type: string
                      format: date-time
                      nullable: true
                  required:
                  - type
                  - status
              observedGeneration:
                type: integer
                format: int64
              runs:
                type: array
                items:
                  type: object
                  description: One run that has ended.
                  properties:
                    number:
                      type: integer
                      format: int64
                    start:
                      type: string
                      format: date-time
                      nullable: true
                    end:
                      type: string
                      format: date-time
                      nullable: true
                    outcome:
                      type: string
                    reason:
                      type: string
                    cause:
                      type: object
                      description: What ended a run.
                      properties:
                        class:
                          type: string
                        container:
                          type: string
                        message:
                          type: string
                        exitCode:
                          type: integer
                          format: int64
                        reason:
                          type: string
                      required:
                      - class
                    executorDeaths:
                      type: object
                      description: How many of a run's executors died of each cause, and the latest few.
                      properties:
                        containerOOM:
                          type: integer
                          format: int64
                        heapOOM:
                          type: integer
                          format: int64
                        evicted:
                          type: integer
                          format: int64
                        preempted:
                          type: integer
                          format: int64
                        other:
                          type: integer
                          format: int64
                        samples:
                          type: array
                          items:
                            type: object
                            description: One executor that died.
                            properties:
                              pod:
                                type: string
                              class:
                                type: string
                              message:
                                type: string
                            required:
                            - pod
                            - class
                    usage:
                      type: object
                      description: What pods requested, times how long each was on its node.
                      properties:
                        coreSeconds:
                          type: number
                        memoryGibSeconds:
                          type: number
                        gpuSeconds:
                          type: number
                        peakExecutors:
                          type: integer
                          format: int64
                        lowerBound:
                          type: boolean
                    sparkApplicationId:
                      type: string
                    driverPodName:
                      type: string
                    noticed:
                      type: string
                      format: date-time
                      nullable: true
                    measured:
                      type: object
                      description: What a run used, as far as the samples of its driver's REST API saw.
                      properties:
                        seen:
                          type: number
                        driver:
                          type: object
                          description: The most memory that the driver, or any one executor, was seen
                            to use.
                          properties:
                            heapMiB:
                              type: integer
                              format: int64
                            outsideHeapMiB:
                              type: integer
                              format: int64
                            processMetrics:
                              type: boolean
                            unifiedMiB:
                              type: integer
                              format: int64
                            storageMiB:
                              type: integer
                              format: int64
                            directMiB:
                              type: integer
                              format: int64
                        executor:
                          type: object
                          description: The most memory that the driver, or any one executor, was seen
                            to use.
                          properties:
                            heapMiB:
                              type: integer
                              format: int64
                            outsideHeapMiB:
                              type: integer
                              format: int64
                            processMetrics:
                              type: boolean
                            unifiedMiB:
                              type: integer
                              format: int64
                            storageMiB:
                              type: integer
                              format: int64
                            directMiB:
                              type: integer
                              format: int64
                        busy:
                          type: number
                        gc:
                          type: number
                        driverGC:
                          type: number
                        spillMiB:
                          type: integer
                          format: int64
                        taskSeconds:
                          type: integer
                          format: int64
                        seconds:
                          type: integer
                          format: int64
                        mostTasks:
                          type: integer
                          format: int64
                        tasksPerExecutor:
                          type: integer
                          format: int64
                        longestTaskSeconds:
                          type: integer
                          format: int64
                        longestIdleSeconds:
                          type: integer
                          format: int64
                        executorsOutOfMemory:
                          type: integer
                          format: int64
                        sizing:
                          type: object
                          description: The size that a run had, and what its manifest says about a smaller
                            one.
                          properties:
                            size:
                              type: object
                              description: Memory in MiB. With a local master the executors' sizes are
                                0.
                              properties:
                                driverMemoryMiB:
                                  type: integer
                                  format: int64
                                driverOverheadMiB:
                                  type: integer
                                  format: int64
                                executorMemoryMiB:
                                  type: integer
                                  format: int64
                                executorOverheadMiB:
                                  type: integer
                                  format: int64
                                executors:
                                  type: integer
                                  format: int64
                            least:
                              type: object
                              description: Memory in MiB. With a local master the executors' sizes are
                                0.
                              properties:
                                driverMemoryMiB:
                                  type: integer
                                  format: int64
                                driverOverheadMiB:
                                  type: integer
                                  format: int64
                                executorMemoryMiB:
                                  type: integer
                                  format: int64
                                executorOverheadMiB:
                                  type: integer
                                  format: int64
                                executors:
                                  type: integer
                                  format: int64
                            memoryFraction:
                              type: number
                            heartbeatSeconds:
                              type: integer
                              format: int64
                          required:
                          - size
                          - least
                      required:
                      - seen
                    resized:
                      type: object
                      description: The size that a run has under `stoker.dev/right-size`.
                      properties:
                        fingerprint:
                          type: string
                        asked:
                          type: object
                          description: Memory in MiB. With a local master the executors' sizes are 0.
                          properties:
                            driverMemoryMiB:
                              type: integer
                              format: int64
                            driverOverheadMiB:
                              type: integer
                              format: int64
                            executorMemoryMiB:
                              type: integer
                              format: int64
                            executorOverheadMiB:
                              type: integer
                              format: int64
                            executors:
                              type: integer
                              format: int64
                        given:
                          type: object
                          description: Memory in MiB. With a local master the executors' sizes are 0.
                          properties:
                            driverMemoryMiB:
                              type: integer
                              format: int64
                            driverOverheadMiB:
                              type: integer
                              format: int64
                            executorMemoryMiB:
                              type: integer
                              format: int64
                            executorOverheadMiB:
                              type: integer
                              format: int64
                            executors:
                              type: integer
                              format: int64
                        fallback:
                          type: object
                          description: Memory in MiB. With a local master the executors' sizes are 0.
                          properties:
                            driverMemoryMiB:
                              type: integer
                              format: int64
                            driverOverheadMiB:
                              type: integer
                              format: int64
                            executorMemoryMiB:
                              type: integer
                              format: int64
                            executorOverheadMiB:
                              type: integer
                              format: int64
                            executors:
                              type: integer
                              format: int64
                      required:
                      - fingerprint
                      - asked
                      - given
                      - fallback
                    pythonPackages:
                      type: object
                      description: The packages that a run installed. This is a stored format.
                      properties:
                        versions:
                          type: array
                          items:
                            type: string
                        unlisted:
                          type: integer
                          format: int64
                  required:
                  - number
                  - start
                  - end
                  - outcome
              stoker:
                type: object
                description: What Stoker must remember across its own restarts.
                properties:
                  format:
                    type: integer
                    format: int64
                  run:
                    type: integer
                    format: int64
                  fingerprint:
                    type: string
                  rerunToken:
                    type: string
                  flags:
                    type: object
                    additionalProperties:
                      type: number
                  restartPolicy:
                    type: object
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                  annotations:
                    type: object
                    additionalProperties:
                      type: string
                  defaults:
                    type: object
                    description: What the namespace's SparkPolicies added to the manifest.
                    properties:
                      annotations:
                        type: object
                        additionalProperties:
                          type: string
                      spec:
                        type: string
                  spent:
                    type: object
                    description: How much of each retry budget is used.
                    properties:
                      failures:
                        type: integer
                        format: int64
                      refusals:
                        type: integer
                        format: int64
                      requeues:
                        type: integer
                        format: int64
                      disruptions:
                        type: integer
                        format: int64
                  demand:
                    type: object
                    description: What a run asked of its executors. It is stored, so later edits do not
                      change it.
                    properties:
                      executors:
                        type: integer
                        format: int64
                      most:
                        type: integer
                        format: int64
                      keep:
                        type: boolean
                      memoryLimit:
                        type: integer
                        format: int64
                      driverContainer:
                        type: string
                      executorContainer:
                        type: string
                      dynamic:
                        type: boolean
                      local:
                        type: boolean
                  made:
                    type: array
                    items:
                      type: object
                      description: An object that Stoker created for the run, of a kind that the operator
                        does not watch.
                      properties:
                        apiVersion:
                          type: string
                        kind:
                          type: string
                        plural:
                          type: string
                        name:
                          type: string
                        uid:
                          type: string
                        transient:
                          type: boolean
                      required:
                      - apiVersion
                      - kind
                      - plural
                      - name
                      - uid
                  driverUID:
                    type: string
                  runningSince:
                    type: string
                    format: date-time
                    nullable: true
                  wasReady:
                    type: boolean
                  disruption:
                    type: string
                  askedToStop:
                    type: string
                    format: date-time
                    nullable: true
                  firstTried:
                    type: string
                    format: date-time
                    nullable: true
                  queuedAt:
                    type: string
                    format: date-time
                    nullable: true
                  incomplete:
                    type: boolean
                  salt:
                    type: string
                  adoptedBy:
                    type: string
                  tally:
                    type: object
                    description: 'The executors already counted: every ID up to `through` that is not
                      in `living`.'
                    properties:
                      through:
                        type: integer
                        format: int64
                      living:
                        type: array
                        items:
                          type: integer
                          format: int64
                  inquiry:
                    type: object
                    description: What the last look at a pod that is not starting found, and when the
                      next is due.
                    properties:
                      next:
                        type: string
                        format: date-time
                        nullable: true
                      podUID:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                    required:
                    - next
                  lastDeath:
                    type: string
                    format: date-time
                    nullable: true
                  secretConf:
                    type: boolean
                  exitsOnOOM:
                    type: boolean
                  limitsFailures:
                    type: boolean
                  meter:
                    type: object
                    description: 'What a live run''s ended executors used: every ID up to `through` that
                      is not in `living`.'
                    properties:
                      used:
                        type: object
                        description: What pods requested, times how long each was on its node.
                        properties:
                          coreSeconds:
                            type: number
                          memoryGibSeconds:
                            type: number
                          gpuSeconds:
                            type: number
                          peakExecutors:
                            type: integer
                            format: int64
                          lowerBound:
                            type: boolean
                      through:
                        type: integer
                        format: int64
                      living:
                        type: array
                        items:
                          type: integer
                          format: int64
                      followedSince:
                        type: string
                        format: date-time
                        nullable: true
                  grown:
                    type: object
                    description: Sizes by role, and why they last grew.
                    properties:
                      fingerprint:
                        type: string
                      sizes:
                        type: object
                        additionalProperties:
                          type: object
                          description: The memory fields of the driver or the executors. A field that
                            has not grown is empty.
                          properties:
                            memory:
                              type: string
                            memoryOverhead:
                              type: string
                            memoryLimit:
                              type: string
                      largestPod:
                        type: integer
                        format: int64
                      reason:
                        type: string
                    required:
                    - fingerprint
                    - sizes
                  executorTimeline:
                    type: array
                    items:
                      type: object
                      description: How many executors ran from `at` until the next sample, and how many
                        died of each cause.
                      properties:
                        at:
                          type: string
                          format: date-time
                          nullable: true
                        running:
                          type: integer
                          format: int64
                        died:
                          type: object
                          additionalProperties:
                            type: integer
                            format: int64
                      required:
                      - at
                  stoppedAt:
                    type: string
                    format: date-time
                    nullable: true
                  links:
                    type: object
                    description: The URL formats of a run's links.
                    properties:
                      history:
                        type: string
                      logs:
                        type: string
                  ui:
                    type: object
                    description: How the driver was told to serve its web UI.
                    properties:
                      enabled:
                        type: boolean
                      port:
                        type: integer
                        format: int64
                      base:
                        type: string
                  sampled:
                    type: object
                    description: All samples of one driver pod so far.
                    properties:
                      podUID:
                        type: string
                      at:
                        type: string
                        format: date-time
                        nullable: true
                      answeredAt:
                        type: string
                        format: date-time
                        nullable: true
                      failure:
                        type: string
                      failingSince:
                        type: string
                        format: date-time
                        nullable: true
                      activity:
                        type: string
                      since:
                        type: string
                        format: date-time
                        nullable: true
                      lasted:
                        type: integer
                        format: int64
                      progress:
                        type: object
                        description: Counts over all Spark jobs that the run has started so far. More
                          jobs may follow.
                        properties:
                          completedTasks:
                            type: integer
                            format: int64
                          activeTasks:
                            type: integer
                            format: int64
                          failedTasks:
                            type: integer
                            format: int64
                          totalTasks:
                            type: integer
                            format: int64
                          completedStages:
                            type: integer
                            format: int64
                          activeStages:
                            type: integer
                            format: int64
                          failedStages:
                            type: integer
                            format: int64
                          completedJobs:
                            type: integer
                            format: int64
                          activeJobs:
                            type: integer
                            format: int64
                          failedJobs:
                            type: integer
                            format: int64
                          lastTaskTime:
                            type: string
                            format: date-time
                            nullable: true
                          usualSeconds:
                            type: integer
                            format: int64
                        required:
                        - completedTasks
                        - activeTasks
                        - failedTasks
                        - totalTasks
                      records:
                        type: integer
                        format: int64
                      stagesUnderWay:
                        type: boolean
                      isStream:
                        type: boolean
                      longestTask:
                        type: integer
                        format: int64
                      longestIdle:
                        type: integer
                        format: int64
                      executors:
                        type: integer
                        format: int64
                      tasksPerExecutor:
                        type: integer
                        format: int64
                      driver:
                        type: object
                        description: The most memory that the driver, or any one executor, was seen to
                          use.
                        properties:
                          heapMiB:
                            type: integer
                            format: int64
                          outsideHeapMiB:
                            type: integer
                            format: int64
                          processMetrics:
                            type: boolean
                          unifiedMiB:
                            type: integer
                            format: int64
                          storageMiB:
                            type: integer
                            format: int64
                          directMiB:
                            type: integer
                            format: int64
                      executor:
                        type: object
                        description: The most memory that the driver, or any one executor, was seen to
                          use.
                        properties:
                          heapMiB:
                            type: integer
                            format: int64
                          outsideHeapMiB:
                            type: integer
                            format: int64
                          processMetrics:
                            type: boolean
                          unifiedMiB:
                            type: integer
                            format: int64
                          storageMiB:
                            type: integer
                            format: int64
                          directMiB:
                            type: integer
                            format: int64
                      driverGC:
                        type: number
                      clock:
                        type: integer
                        format: int64
                      slotTime:
                        type: integer
                        format: int64
                      busyTime:
                        type: integer
                        format: int64
                      jobs:
                        type: object
                        description: Sums over the Spark jobs that have ended, since Spark itself keeps
                          only the latest 1,000.
                        properties:
                          until:
                            type: integer
                            format: int64
                          completed:
                            type: integer
                            format: int64
                          failed:
                            type: integer
                            format: int64
                          completedStages:
                            type: integer
                            format: int64
                          failedStages:
                            type: integer
                            format: int64
                          completedTasks:
                            type: integer
                            format: int64
                          failedTasks:
                            type: integer
                            format: int64
                      stages:
                        type: object
                        description: Sums over the stages that have ended. Times are in milliseconds.
                        properties:
                          until:
                            type: integer
                            format: int64
                          count:
                            type: integer
                            format: int64
                          reported:
                            type: integer
                            format: int64
                          runTime:
                            type: integer
                            format: int64
                          gcTime:
                            type: integer
                            format: int64
                          spilledBytes:
                            type: integer
                            format: int64
                          mostTasks:
                            type: integer
                            format: int64
                      activeStages:
                        type: object
                        description: Sums over the stages that run. A run's last stage is seldom seen
                          to end.
                        properties:
                          runTime:
                            type: integer
                            format: int64
                          gcTime:
                            type: integer
                            format: int64
                          spilledBytes:
                            type: integer
                            format: int64
                      stagesNotBefore:
                        type: string
                        format: date-time
                        nullable: true
                    required:
                    - podUID
                    - at
                  progressAt:
                    type: string
                    format: date-time
                    nullable: true
                  sizing:
                    type: object
                    description: The size that a run had, and what its manifest says about a smaller one.
                    properties:
                      size:
                        type: object
                        description: Memory in MiB. With a local master the executors' sizes are 0.
                        properties:
                          driverMemoryMiB:
                            type: integer
                            format: int64
                          driverOverheadMiB:
                            type: integer
                            format: int64
                          executorMemoryMiB:
                            type: integer
                            format: int64
                          executorOverheadMiB:
                            type: integer
                            format: int64
                          executors:
                            type: integer
                            format: int64
                      least:
                        type: object
                        description: Memory in MiB. With a local master the executors' sizes are 0.
                        properties:
                          driverMemoryMiB:
                            type: integer
                            format: int64
                          driverOverheadMiB:
                            type: integer
                            format: int64
                          executorMemoryMiB:
                            type: integer
                            format: int64
                          executorOverheadMiB:
                            type: integer
                            format: int64
                          executors:
                            type: integer
                            format: int64
                      memoryFraction:
                        type: number
                      heartbeatSeconds:
                        type: integer
                        format: int64
                    required:
                    - size
                    - least
                  resized:
                    type: object
                    description: The size that a run has under `stoker.dev/right-size`.
                    properties:
                      fingerprint:
                        type: string
                      asked:
                        type: object
                        description: Memory in MiB. With a local master the executors' sizes are 0.
                        properties:
                          driverMemoryMiB:
                            type: integer
                            format: int64
                          driverOverheadMiB:
                            type: integer
                            format: int64
                          executorMemoryMiB:
                            type: integer
                            format: int64
                          executorOverheadMiB:
                            type: integer
                            format: int64
                          executors:
                            type: integer
                            format: int64
                      given:
                        type: object
                        description: Memory in MiB. With a local master the executors' sizes are 0.
                        properties:
                          driverMemoryMiB:
                            type: integer
                            format: int64
                          driverOverheadMiB:
                            type: integer
                            format: int64
                          executorMemoryMiB:
                            type: integer
                            format: int64
                          executorOverheadMiB:
                            type: integer
                            format: int64
                          executors:
                            type: integer
                            format: int64
                      fallback:
                        type: object
                        description: Memory in MiB. With a local master the executors' sizes are 0.
                        properties:
                          driverMemoryMiB:
                            type: integer
                            format: int64
                          driverOverheadMiB:
                            type: integer
                            format: int64
                          executorMemoryMiB:
                            type: integer
                            format: int64
                          executorOverheadMiB:
                            type: integer
                            format: int64
                          executors:
                            type: integer
                            format: int64
                    required:
                    - fingerprint
                    - asked
                    - given
                    - fallback
                  pythonPackages:
                    type: object
                    description: The packages that a run installed. This is a stored format.
                    properties:
                      versions:
                        type: array
                        items:
                          type: string
                      unlisted:
                        type: integer
                        format: int64
                required:
                - format
                x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scheduledsparkapplications.sparkoperator.k8s.io
  annotations:
    api-approved.kubernetes.io: https://github.com/kubeflow/spark-operator/pull/1298
spec:
  group: sparkoperator.k8s.io
  scope: Namespaced
  names:
    kind: ScheduledSparkApplication
    listKind: ScheduledSparkApplicationList
    plural: scheduledsparkapplications
    singular: scheduledsparkapplication
    shortNames:
    - scheduledsparkapp
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Schedule
      type: string
      jsonPath: .spec.schedule
      priority: 0
    - name: TimeZone
      type: string
      jsonPath: .spec.timeZone
      priority: 0
    - name: Suspend
      type: string
      jsonPath: .spec.suspend
      priority: 0
    - name: Last Run
      type: date
      jsonPath: .status.lastRun
      priority: 0
    - name: Last Run Name
      type: string
      jsonPath: .status.lastRunName
      priority: 0
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
      priority: 0
    - name: Next Run
      type: string
      jsonPath: .status.nextRun
      priority: 0
    - name: Message
      type: string
      jsonPath: .status.reason
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: A SparkApplication that runs on a timetable.
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            description: What to run, and when.
            properties:
              schedule:
                type: string
                description: Five cron fields, a word such as `@daily`, or `@every 90m`.
              timeZone:
                type: string
                description: The schedule's IANA zone. Default `Local`, the operator's.
              template:
                type: object
                description: What to run, and how.
                properties:
                  type:
                    type: string
                    enum:
                    - ''
                    - Java
                    - Python
                    - R
                    - Scala
                    description: The job's language. Default `Scala`. Spark goes by the main file's name.
                  mode:
                    type: string
                    enum:
                    - ''
                    - client
                    - cluster
                    description: 'Only `cluster` runs: the driver gets a pod of its own.'
                    default: cluster
                  sparkVersion:
                    type: string
                    description: The image's Spark version, for `spark-version` labels and `{{SPARK_VERSION}}`.
                  pythonVersion:
                    type: string
                    enum:
                    - ''
                    - '2'
                    - '3'
                    description: Python's major version, which Spark ignores since 3.1.
                  image:
                    type: string
                    description: The image of the driver and the executors.
                  imagePullPolicy:
                    type: string
                    description: '`IfNotPresent` (the default), `Always` or `Never`.'
                  imagePullSecrets:
                    type: array
                    items:
                      type: string
                    description: Secrets for pulling images.
                  mainApplicationFile:
                    type: string
                    description: 'The main jar or script: remote, or `local://` in the image.'
                  mainClass:
                    type: string
                    description: A Java or Scala job's main class.
                  arguments:
                    type: array
                    items:
                      type: string
                    description: The job's arguments.
                  proxyUser:
                    type: string
                    description: The user to impersonate.
                  deps:
                    type: object
                    description: What the driver fetches first.
                    properties:
                      jars:
                        type: array
                        items:
                          type: string
                        description: Jars for the class path.
                      files:
                        type: array
                        items:
                          type: string
                        description: Files for the working folder.
                      pyFiles:
                        type: array
                        items:
                          type: string
                        description: Files for PYTHONPATH.
                      archives:
                        type: array
                        items:
                          type: string
                        description: Archives to unpack in the working folder.
                      packages:
                        type: array
                        items:
                          type: string
                        description: Maven coordinates to resolve.
                      excludePackages:
                        type: array
                        items:
                          type: string
                        description: '`group:artifact` pairs to leave out of `packages`.'
                      repositories:
                        type: array
                        items:
                          type: string
                        description: More Maven repositories for `packages`.
                  sparkConf:
                    type: object
                    additionalProperties:
                      type: string
                    description: Spark properties. `driver` and `executor` win.
                  hadoopConf:
                    type: object
                    additionalProperties:
                      type: string
                    description: Hadoop properties, without `spark.hadoop.`.
                  sparkConfigMap:
                    type: string
                    description: A ConfigMap to mount at /etc/spark/conf as SPARK_CONF_DIR.
                  hadoopConfigMap:
                    type: string
                    description: A ConfigMap to mount at /etc/hadoop/conf as HADOOP_CONF_DIR.
                  memoryOverheadFactor:
                    type: string
                    description: Overhead as a share of the heap. Default 0.1, or 0.4 for Python and R.
                  volumes:
                    type: array
                    items:
                      type: object
                      properties:
                        awsElasticBlockStore:
                          type: object
                          properties:
                            fsType:
                              type: string
                            partition:
                              type: integer
                            readOnly:
                              type: boolean
                            volumeID:
                              type: string
                        azureDisk:
                          type: object
                          properties:
                            cachingMode:
                              type: string
                            diskName:
                              type: string
                            diskURI:
                              type: string
                            fsType:
                              type: string
                            kind:
                              type: string
                            readOnly:
                              type: boolean
                        azureFile:
                          type: object
                          properties:
                            readOnly:
                              type: boolean
                            secretName:
                              type: string
                            shareName:
                              type: string
                        cephfs:
                          type: object
                          properties:
                            monitors:
                              type: array
                              items:
                                type: string
                            path:
                              type: string
                            readOnly:
                              type: boolean
                            secretFile:
                              type: string
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                            user:
                              type: string
                        cinder:
                          type: object
                          properties:
                            fsType:
                              type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                            volumeID:
                              type: string
                        configMap:
                          type: object
                          properties:
                            defaultMode:
                              type: integer
                            defaultUser:
                              type: integer
                            items:
                              type: array
                              items:
                                type: object
                                properties:
                                  key:
                                    type: string
                                  mode:
                                    type: integer
                                  path:
                                    type: string
                                  user:
                                    type: integer
                            name:
                              type: string
                            optional:
                              type: boolean
                        csi:
                          type: object
                          properties:
                            driver:
                              type: string
                            fsType:
                              type: string
                            nodePublishSecretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                            readOnly:
                              type: boolean
                            volumeAttributes:
                              type: object
                              additionalProperties:
                                type: string
                        downwardAPI:
                          type: object
                          properties:
                            defaultMode:
                              type: integer
                            defaultUser:
                              type: integer
                            items:
                              type: array
                              items:
                                type: object
                                properties:
                                  fieldRef:
                                    type: object
                                    properties:
                                      apiVersion:
                                        type: string
                                      fieldPath:
                                        type: string
                                  mode:
                                    type: integer
                                  path:
                                    type: string
                                  resourceFieldRef:
                                    type: object
                                    properties:
                                      containerName:
                                        type: string
                                      divisor:
                                        x-kubernetes-preserve-unknown-fields: true
                                      resource:
                                        type: string
                                  user:
                                    type: integer
                        emptyDir:
                          type: object
                          properties:
                            medium:
                              type: string
                            mode:
                              type: integer
                            sizeLimit:
                              x-kubernetes-preserve-unknown-fields: true
                        ephemeral:
                          type: object
                          properties:
                            volumeClaimTemplate:
                              type: object
                              properties:
                                metadata:
                                  type: object
                                  properties:
                                    annotations:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    creationTimestamp:
                                      type: string
                                    deletionGracePeriodSeconds:
                                      type: integer
                                    deletionTimestamp:
                                      type: string
                                    finalizers:
                                      type: array
                                      items:
                                        type: string
                                    generateName:
                                      type: string
                                    generation:
                                      type: integer
                                    labels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                    managedFields:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldsType:
                                            type: string
                                          fieldsV1:
                                            x-kubernetes-preserve-unknown-fields: true
                                          manager:
                                            type: string
                                          operation:
                                            type: string
                                          subresource:
                                            type: string
                                          time:
                                            type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                    ownerReferences:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          apiVersion:
                                            type: string
                                          blockOwnerDeletion:
                                            type: boolean
                                          controller:
                                            type: boolean
                                          kind:
                                            type: string
                                          name:
                                            type: string
                                          uid:
                                            type: string
                                    resourceVersion:
                                      type: string
                                    selfLink:
                                      type: string
                                    uid:
                                      type: string
                                spec:
                                  type: object
                                  properties:
                                    accessModes:
                                      type: array
                                      items:
                                        type: string
                                    dataSource:
                                      type: object
                                      properties:
                                        apiGroup:
                                          type: string
                                        kind:
                                          type: string
                                        name:
                                          type: string
                                    dataSourceRef:
                                      type: object
                                      properties:
                                        apiGroup:
                                          type: string
                                        kind:
                                          type: string
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                    resources:
                                      type: object
                                      properties:
                                        limits:
                                          type: object
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                        requests:
                                          type: object
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                    selector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    storageClassName:
                                      type: string
                                    volumeAttributesClassName:
                                      type: string
                                    volumeMode:
                                      type: string
                                    volumeName:
                                      type: string
                        fc:
                          type: object
                          properties:
                            fsType:
                              type: string
                            lun:
                              type: integer
                            readOnly:
                              type: boolean
                            targetWWNs:
                              type: array
                              items:
                                type: string
                            wwids:
                              type: array
                              items:
                                type: string
                        flexVolume:
                          type: object
                          properties:
                            driver:
                              type: string
                            fsType:
                              type: string
                            options:
                              type: object
                              additionalProperties:
                                type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                        flocker:
                          type: object
                          properties:
                            datasetName:
                              type: string
                            datasetUUID:
                              type: string
                        gcePersistentDisk:
                          type: object
                          properties:
                            fsType:
                              type: string
                            partition:
                              type: integer
                            pdName:
                              type: string
                            readOnly:
                              type: boolean
                        gitRepo:
                          type: object
                          properties:
                            directory:
                              type: string
                            repository:
                              type: string
                            revision:
                              type: string
                        glusterfs:
                          type: object
                          properties:
                            endpoints:
                              type: string
                            path:
                              type: string
                            readOnly:
                              type: boolean
                        hostPath:
                          type: object
                          properties:
                            path:
                              type: string
                            type:
                              type: string
                        image:
                          type: object
                          properties:
                            pullPolicy:
                              type: string
                            reference:
                              type: string
                        iscsi:
                          type: object
                          properties:
                            chapAuthDiscovery:
                              type: boolean
                            chapAuthSession:
                              type: boolean
                            fsType:
                              type: string
                            initiatorName:
                              type: string
                            iqn:
                              type: string
                            iscsiInterface:
                              type: string
                            lun:
                              type: integer
                            portals:
                              type: array
                              items:
                                type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                            targetPortal:
                              type: string
                        name:
                          type: string
                        nfs:
                          type: object
                          properties:
                            path:
                              type: string
                            readOnly:
                              type: boolean
                            server:
                              type: string
                        persistentVolumeClaim:
                          type: object
                          properties:
                            claimName:
                              type: string
                            readOnly:
                              type: boolean
                        photonPersistentDisk:
                          type: object
                          properties:
                            fsType:
                              type: string
                            pdID:
                              type: string
                        portworxVolume:
                          type: object
                          properties:
                            fsType:
                              type: string
                            readOnly:
                              type: boolean
                            volumeID:
                              type: string
                        projected:
                          type: object
                          properties:
                            defaultMode:
                              type: integer
                            defaultUser:
                              type: integer
                            sources:
                              type: array
                              items:
                                type: object
                                properties:
                                  clusterTrustBundle:
                                    type: object
                                    properties:
                                      labelSelector:
                                        type: object
                                        properties:
                                          matchExpressions:
                                            type: array
                                            items:
                                              type: object
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  type: array
                                                  items:
                                                    type: string
                                          matchLabels:
                                            type: object
                                            additionalProperties:
                                              type: string
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                      path:
                                        type: string
                                      signerName:
                                        type: string
                                      user:
                                        type: integer
                                  configMap:
                                    type: object
                                    properties:
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                            mode:
                                              type: integer
                                            path:
                                              type: string
                                            user:
                                              type: integer
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  downwardAPI:
                                    type: object
                                    properties:
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            fieldRef:
                                              type: object
                                              properties:
                                                apiVersion:
                                                  type: string
                                                fieldPath:
                                                  type: string
                                            mode:
                                              type: integer
                                            path:
                                              type: string
                                            resourceFieldRef:
                                              type: object
                                              properties:
                                                containerName:
                                                  type: string
                                                divisor:
                                                  x-kubernetes-preserve-unknown-fields: true
                                                resource:
                                                  type: string
                                            user:
                                              type: integer
                                  podCertificate:
                                    type: object
                                    properties:
                                      certificateChainPath:
                                        type: string
                                      credentialBundlePath:
                                        type: string
                                      keyPath:
                                        type: string
                                      keyType:
                                        type: string
                                      maxExpirationSeconds:
                                        type: integer
                                      signerName:
                                        type: string
                                      user:
                                        type: integer
                                      userAnnotations:
                                        type: object
                                        additionalProperties:
                                          type: string
                                  secret:
                                    type: object
                                    properties:
                                      items:
                                        type: array
                                        items:
                                          type: object
                                          properties:
                                            key:
                                              type: string
                                            mode:
                                              type: integer
                                            path:
                                              type: string
                                            user:
                                              type: integer
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  serviceAccountToken:
                                    type: object
                                    properties:
                                      audience:
                                        type: string
                                      expirationSeconds:
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        type: integer
                        quobyte:
                          type: object
                          properties:
                            group:
                              type: string
                            readOnly:
                              type: boolean
                            registry:
                              type: string
                            tenant:
                              type: string
                            user:
                              type: string
                            volume:
                              type: string
                        rbd:
                          type: object
                          properties:
                            fsType:
                              type: string
                            image:
                              type: string
                            keyring:
                              type: string
                            monitors:
                              type: array
                              items:
                                type: string
                            pool:
                              type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                            user:
                              type: string
                        scaleIO:
                          type: object
                          properties:
                            fsType:
                              type: string
                            gateway:
                              type: string
                            protectionDomain:
                              type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                            sslEnabled:
                              type: boolean
                            storageMode:
                              type: string
                            storagePool:
                              type: string
                            system:
                              type: string
                            volumeName:
                              type: string
                        secret:
                          type: object
                          properties:
                            defaultMode:
                              type: integer
                            defaultUser:
                              type: integer
                            items:
                              type: array
                              items:
                                type: object
                                properties:
                                  key:
                                    type: string
                                  mode:
                                    type: integer
                                  path:
                                    type: string
                                  user:
                                    type: integer
                            optional:
                              type: boolean
                            secretName:
                              type: string
                        storageos:
                          type: object
                          properties:
                            fsType:
                              type: string
                            readOnly:
                              type: boolean
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                            volumeName:
                              type: string
                            volumeNamespace:
                              type: string
                        vsphereVolume:
                          type: object
                          properties:
                            fsType:
                              type: string
                            storagePolicyID:
                              type: string
                            storagePolicyName:
                              type: string
                            volumePath:
                              type: string
                    description: Volumes. A pod gets those that it mounts.
                  nodeSelector:
                    type: object
                    additionalProperties:
                      type: string
                    description: Node labels that all pods need.
                  driver:
                    type: object
                    description: The driver pod.
                    properties:
                      template:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: A PodTemplateSpec to start from. The other fields are laid over it.
                      image:
                        type: string
                        description: The image, if not `spec.image`.
                      cores:
                        type: integer
                        format: int32
                        minimum: 1
                        maximum: 2147483647
                        description: Cores that Spark uses, and the default CPU request. Default 1.
                      coreRequest:
                        type: string
                        description: The CPU request, if not `cores`.
                      coreLimit:
                        type: string
                        description: The CPU limit.
                      memory:
                        type: string
                        description: The JVM's heap, in Spark's units (`m` is MiB), `Mi` or `Gi`. Default
                          1g.
                      memoryOverhead:
                        type: string
                        description: Memory requested besides the heap.
                      memoryLimit:
                        type: string
                        description: 'The memory limit, if above the request: a size as for `memory`,
                          or a quantity.'
                      gpu:
                        type: object
                        description: Devices for the Spark container.
                        properties:
                          name:
                            type: string
                            description: The resource that the device plugin offers.
                          quantity:
                            type: integer
                            format: int64
                            description: How many each pod gets.
                      javaOptions:
                        type: string
                        description: Extra options for the JVM.
                      serviceAccount:
                        type: string
                        description: The pod's service account.
                      labels:
                        type: object
                        additionalProperties:
                          type: string
                        description: Labels for the pod.
                      annotations:
                        type: object
                        additionalProperties:
                          type: string
                        description: Annotations for the pod.
                      env:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                            valueFrom:
                              type: object
                              properties:
                                configMapKeyRef:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                    optional:
                                      type: boolean
                                fieldRef:
                                  type: object
                                  properties:
                                    apiVersion:
                                      type: string
                                    fieldPath:
                                      type: string
                                fileKeyRef:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                    optional:
                                      type: boolean
                                    path:
                                      type: string
                                    volumeName:
                                      type: string
                                resourceFieldRef:
                                  type: object
                                  properties:
                                    containerName:
                                      type: string
                                    divisor:
                                      x-kubernetes-preserve-unknown-fields: true
                                    resource:
                                      type: string
                                secretKeyRef:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                    optional:
                                      type: boolean
                        description: EnvVars for the Spark container.
                      envVars:
                        type: object
                        additionalProperties:
                          type: string
                        description: Variables as plain names and values.
                      envFrom:
                        type: array
                        items:
                          type: object
                          properties:
                            configMapRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                optional:
                                  type: boolean
                            prefix:
                              type: string
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                optional:
                                  type: boolean
                        description: EnvFromSources for the Spark container.
                      envSecretKeyRefs:
                        type: object
                        additionalProperties:
                          type: object
                          description: One entry of a Secret.
                          properties:
                            name:
                              type: string
                              description: The Secret's name.
                            key:
                              type: string
                              description: The entry's key.
                        description: Variables taken from Secrets, by the variable's name.
                      configMaps:
                        type: array
                        items:
                          type: object
                          description: A ConfigMap and where it appears.
                          properties:
                            name:
                              type: string
                              description: The ConfigMap's name.
                            path:
                              type: string
                              description: The folder to mount it at, read-only.
                        description: ConfigMaps to mount.
                      secrets:
                        type: array
                        items:
                          type: object
                          description: A Secret and where it appears.
                          properties:
                            name:
                              type: string
                              description: The Secret's name.
                            path:
                              type: string
                              description: The folder to mount it at.
                            secretType:
                              type: string
                              description: '`GCPServiceAccount` points GOOGLE_APPLICATION_CREDENTIALS
                                at its `key.json`, and `HadoopDelegationToken` points HADOOP_TOKEN_FILE_LOCATION
                                at its `hadoop.token`. Any other type, such as `Generic`, is only mounted.'
                        description: Secrets to mount.
                      volumeMounts:
                        type: array
                        items:
                          type: object
                          properties:
                            bindMountOptions:
                              type: array
                              items:
                                type: string
                            mountPath:
                              type: string
                            mountPropagation:
                              type: string
                            name:
                              type: string
                            readOnly:
                              type: boolean
                            recursiveReadOnly:
                              type: string
                            subPath:
                              type: string
                            subPathExpr:
                              type: string
                        description: VolumeMounts of `spec.volumes`. Spark keeps scratch data on those
                          named `spark-local-dir-*`.
                      ports:
                        type: array
                        items:
                          type: object
                          description: A port of the Spark container.
                          properties:
                            name:
                              type: string
                              description: The port's name.
                            protocol:
                              type: string
                              description: '`TCP` (the default), `UDP` or `SCTP`.'
                            containerPort:
                              type: integer
                              format: int32
                              minimum: -2147483648
                              maximum: 2147483647
                              description: The port's number.
                        description: More ports for the Spark container.
                      lifecycle:
                        type: object
                        properties:
                          postStart:
                            type: object
                            properties:
                              exec:
                                type: object
                                properties:
                                  command:
                                    type: array
                                    items:
                                      type: string
                              httpGet:
                                type: object
                                properties:
                                  host:
                                    type: string
                                  httpHeaders:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                  path:
                                    type: string
                                  port:
                                    x-kubernetes-preserve-unknown-fields: true
                                  protocol:
                                    type: string
                                  scheme:
                                    type: string
                              sleep:
                                type: object
                                properties:
                                  seconds:
                                    type: integer
                              tcpSocket:
                                type: object
                                properties:
                                  host:
                                    type: string
                                  port:
                                    x-kubernetes-preserve-unknown-fields: true
                          preStop:
                            type: object
                            properties:
                              exec:
                                type: object
                                properties:
                                  command:
                                    type: array
                                    items:
                                      type: string
                              httpGet:
                                type: object
                                properties:
                                  host:
                                    type: string
                                  httpHeaders:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                  path:
                                    type: string
                                  port:
                                    x-kubernetes-preserve-unknown-fields: true
                                  protocol:
                                    type: string
                                  scheme:
                                    type: string
                              sleep:
                                type: object
                                properties:
                                  seconds:
                                    type: integer
                              tcpSocket:
                                type: object
                                properties:
                                  host:
                                    type: string
                                  port:
                                    x-kubernetes-preserve-unknown-fields: true
                          stopSignal:
                            type: string
                        description: The Spark container's Lifecycle hooks.
                      securityContext:
                        type: object
                        properties:
                          allowPrivilegeEscalation:
                            type: boolean
                          appArmorProfile:
                            type: object
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                          capabilities:
                            type: object
                            properties:
                              add:
                                type: array
                                items:
                                  type: string
                              drop:
                                type: array
                                items:
                                  type: string
                          privileged:
                            type: boolean
                          procMount:
                            type: string
                          readOnlyRootFilesystem:
                            type: boolean
                          runAsGroup:
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            type: integer
                          seLinuxOptions:
                            type: object
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                          seccompProfile:
                            type: object
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                          windowsOptions:
                            type: object
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                        description: The Spark container's SecurityContext.
                      podSecurityContext:
                        type: object
                        properties:
                          appArmorProfile:
                            type: object
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                          fsGroup:
                            type: integer
                          fsGroupChangePolicy:
                            type: string
                          runAsGroup:
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            type: integer
                          seLinuxChangePolicy:
                            type: string
                          seLinuxOptions:
                            type: object
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                          seccompProfile:
                            type: object
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                          supplementalGroups:
                            type: array
                            items:
                              type: integer
                          supplementalGroupsPolicy:
                            type: string
                          sysctls:
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                          windowsOptions:
                            type: object
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                        description: The pod's PodSecurityContext.
                      sidecars:
                        type: array
                        items:
                          type: object
                          properties:
                            args:
                              type: array
                              items:
                                type: string
                            command:
                              type: array
                              items:
                                type: string
                            env:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    type: object
                                    properties:
                                      configMapKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                      fieldRef:
                                        type: object
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                      fileKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                      resourceFieldRef:
                                        type: object
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            x-kubernetes-preserve-unknown-fields: true
                                          resource:
                                            type: string
                                      secretKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                            envFrom:
                              type: array
                              items:
                                type: object
                                properties:
                                  configMapRef:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  prefix:
                                    type: string
                                  secretRef:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              type: object
                              properties:
                                postStart:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          items:
                                            type: string
                                    httpGet:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                    sleep:
                                      type: object
                                      properties:
                                        seconds:
                                          type: integer
                                    tcpSocket:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                preStop:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          items:
                                            type: string
                                    httpGet:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                    sleep:
                                      type: object
                                      properties:
                                        seconds:
                                          type: integer
                                    tcpSocket:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                stopSignal:
                                  type: string
                            livenessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            name:
                              type: string
                            ports:
                              type: array
                              items:
                                type: object
                                properties:
                                  containerPort:
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    type: string
                            readinessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            resizePolicy:
                              type: array
                              items:
                                type: object
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                            resources:
                              type: object
                              properties:
                                claims:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                limits:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                requests:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              type: array
                              items:
                                type: object
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    type: object
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        type: array
                                        items:
                                          type: integer
                            securityContext:
                              type: object
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                capabilities:
                                  type: object
                                  properties:
                                    add:
                                      type: array
                                      items:
                                        type: string
                                    drop:
                                      type: array
                                      items:
                                        type: string
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  type: integer
                                seLinuxOptions:
                                  type: object
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                seccompProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                windowsOptions:
                                  type: object
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                            startupProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              type: array
                              items:
                                type: object
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                            volumeMounts:
                              type: array
                              items:
                                type: object
                                properties:
                                  bindMountOptions:
                                    type: array
                                    items:
                                      type: string
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                            workingDir:
                              type: string
                        description: Containers that run beside Spark's.
                      initContainers:
                        type: array
                        items:
                          type: object
                          properties:
                            args:
                              type: array
                              items:
                                type: string
                            command:
                              type: array
                              items:
                                type: string
                            env:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    type: object
                                    properties:
                                      configMapKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                      fieldRef:
                                        type: object
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                      fileKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                      resourceFieldRef:
                                        type: object
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            x-kubernetes-preserve-unknown-fields: true
                                          resource:
                                            type: string
                                      secretKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                            envFrom:
                              type: array
                              items:
                                type: object
                                properties:
                                  configMapRef:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  prefix:
                                    type: string
                                  secretRef:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              type: object
                              properties:
                                postStart:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          items:
                                            type: string
                                    httpGet:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                    sleep:
                                      type: object
                                      properties:
                                        seconds:
                                          type: integer
                                    tcpSocket:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                preStop:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          items:
                                            type: string
                                    httpGet:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                    sleep:
                                      type: object
                                      properties:
                                        seconds:
                                          type: integer
                                    tcpSocket:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                stopSignal:
                                  type: string
                            livenessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            name:
                              type: string
                            ports:
                              type: array
                              items:
                                type: object
                                properties:
                                  containerPort:
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    type: string
                            readinessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            resizePolicy:
                              type: array
                              items:
                                type: object
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                            resources:
                              type: object
                              properties:
                                claims:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                limits:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                requests:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              type: array
                              items:
                                type: object
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    type: object
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        type: array
                                        items:
                                          type: integer
                            securityContext:
                              type: object
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                capabilities:
                                  type: object
                                  properties:
                                    add:
                                      type: array
                                      items:
                                        type: string
                                    drop:
                                      type: array
                                      items:
                                        type: string
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  type: integer
                                seLinuxOptions:
                                  type: object
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                seccompProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                windowsOptions:
                                  type: object
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                            startupProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              type: array
                              items:
                                type: object
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                            volumeMounts:
                              type: array
                              items:
                                type: object
                                properties:
                                  bindMountOptions:
                                    type: array
                                    items:
                                      type: string
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                            workingDir:
                              type: string
                        description: Containers that run before Spark's.
                      nodeSelector:
                        type: object
                        additionalProperties:
                          type: string
                        description: Node labels to require, over `spec.nodeSelector`.
                      affinity:
                        type: object
                        properties:
                          nodeAffinity:
                            type: object
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    preference:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchFields:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                    weight:
                                      type: integer
                              requiredDuringSchedulingIgnoredDuringExecution:
                                type: object
                                properties:
                                  nodeSelectorTerms:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchFields:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                          podAffinity:
                            type: object
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    podAffinityTerm:
                                      type: object
                                      properties:
                                        labelSelector:
                                          type: object
                                          properties:
                                            matchExpressions:
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    type: array
                                                    items:
                                                      type: string
                                            matchLabels:
                                              type: object
                                              additionalProperties:
                                                type: string
                                        matchLabelKeys:
                                          type: array
                                          items:
                                            type: string
                                        mismatchLabelKeys:
                                          type: array
                                          items:
                                            type: string
                                        namespaceSelector:
                                          type: object
                                          properties:
                                            matchExpressions:
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    type: array
                                                    items:
                                                      type: string
                                            matchLabels:
                                              type: object
                                              additionalProperties:
                                                type: string
                                        namespaces:
                                          type: array
                                          items:
                                            type: string
                                        topologyKey:
                                          type: string
                                    weight:
                                      type: integer
                              requiredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    labelSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    matchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    mismatchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    namespaceSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    namespaces:
                                      type: array
                                      items:
                                        type: string
                                    topologyKey:
                                      type: string
                          podAntiAffinity:
                            type: object
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    podAffinityTerm:
                                      type: object
                                      properties:
                                        labelSelector:
                                          type: object
                                          properties:
                                            matchExpressions:
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    type: array
                                                    items:
                                                      type: string
                                            matchLabels:
                                              type: object
                                              additionalProperties:
                                                type: string
                                        matchLabelKeys:
                                          type: array
                                          items:
                                            type: string
                                        mismatchLabelKeys:
                                          type: array
                                          items:
                                            type: string
                                        namespaceSelector:
                                          type: object
                                          properties:
                                            matchExpressions:
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    type: array
                                                    items:
                                                      type: string
                                            matchLabels:
                                              type: object
                                              additionalProperties:
                                                type: string
                                        namespaces:
                                          type: array
                                          items:
                                            type: string
                                        topologyKey:
                                          type: string
                                    weight:
                                      type: integer
                              requiredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    labelSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    matchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    mismatchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    namespaceSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    namespaces:
                                      type: array
                                      items:
                                        type: string
                                    topologyKey:
                                      type: string
                        description: The pod's Affinity.
                      tolerations:
                        type: array
                        items:
                          type: object
                          properties:
                            effect:
                              type: string
                            key:
                              type: string
                            operator:
                              type: string
                            tolerationSeconds:
                              type: integer
                            value:
                              type: string
                        description: The pod's Tolerations.
                      schedulerName:
                        type: string
                        description: The pod's scheduler, unless `spec.batchScheduler` names one.
                      priorityClassName:
                        type: string
                        description: The pod's PriorityClass.
                      hostNetwork:
                        type: boolean
                        description: Whether the pod uses the node's network.
                      hostAliases:
                        type: array
                        items:
                          type: object
                          properties:
                            hostnames:
                              type: array
                              items:
                                type: string
                            ip:
                              type: string
                        description: HostAliases for /etc/hosts.
                      dnsConfig:
                        type: object
                        properties:
                          nameservers:
                            type: array
                            items:
                              type: string
                          options:
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                          searches:
                            type: array
                            items:
                              type: string
                        description: The pod's PodDNSConfig.
                      shareProcessNamespace:
                        type: boolean
                        description: Whether the pod's containers see each other's processes.
                      terminationGracePeriodSeconds:
                        type: integer
                        format: int64
                        description: Seconds between SIGTERM and SIGKILL.
                      podName:
                        type: string
                        description: The pod's name. Default `<name>-driver`.
                      kubernetesMaster:
                        type: string
                        description: The API server's URL, as the driver reaches it.
                      serviceLabels:
                        type: object
                        additionalProperties:
                          type: string
                        description: Labels for the driver's headless Service.
                      serviceAnnotations:
                        type: object
                        additionalProperties:
                          type: string
                        description: Annotations for the driver's headless Service.
                  executor:
                    type: object
                    description: The executor pods.
                    properties:
                      template:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: A PodTemplateSpec to start from. The other fields are laid over it.
                      image:
                        type: string
                        description: The image, if not `spec.image`.
                      cores:
                        type: integer
                        format: int32
                        minimum: 1
                        maximum: 2147483647
                        description: Cores that Spark uses, and the default CPU request. Default 1.
                      coreRequest:
                        type: string
                        description: The CPU request, if not `cores`.
                      coreLimit:
                        type: string
                        description: The CPU limit.
                      memory:
                        type: string
                        description: The JVM's heap, in Spark's units (`m` is MiB), `Mi` or `Gi`. Default
                          1g.
                      memoryOverhead:
                        type: string
                        description: Memory requested besides the heap.
                      memoryLimit:
                        type: string
                        description: 'The memory limit, if above the request: a size as for `memory`,
                          or a quantity.'
                      gpu:
                        type: object
                        description: Devices for the Spark container.
                        properties:
                          name:
                            type: string
                            description: The resource that the device plugin offers.
                          quantity:
                            type: integer
                            format: int64
                            description: How many each pod gets.
                      javaOptions:
                        type: string
                        description: Extra options for the JVM.
                      serviceAccount:
                        type: string
                        description: The pod's service account.
                      labels:
                        type: object
                        additionalProperties:
                          type: string
                        description: Labels for the pod.
                      annotations:
                        type: object
                        additionalProperties:
                          type: string
                        description: Annotations for the pod.
                      env:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                            valueFrom:
                              type: object
                              properties:
                                configMapKeyRef:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                    optional:
                                      type: boolean
                                fieldRef:
                                  type: object
                                  properties:
                                    apiVersion:
                                      type: string
                                    fieldPath:
                                      type: string
                                fileKeyRef:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                    optional:
                                      type: boolean
                                    path:
                                      type: string
                                    volumeName:
                                      type: string
                                resourceFieldRef:
                                  type: object
                                  properties:
                                    containerName:
                                      type: string
                                    divisor:
                                      x-kubernetes-preserve-unknown-fields: true
                                    resource:
                                      type: string
                                secretKeyRef:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                    optional:
                                      type: boolean
                        description: EnvVars for the Spark container.
                      envVars:
                        type: object
                        additionalProperties:
                          type: string
                        description: Variables as plain names and values.
                      envFrom:
                        type: array
                        items:
                          type: object
                          properties:
                            configMapRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                optional:
                                  type: boolean
                            prefix:
                              type: string
                            secretRef:
                              type: object
                              properties:
                                name:
                                  type: string
                                optional:
                                  type: boolean
                        description: EnvFromSources for the Spark container.
                      envSecretKeyRefs:
                        type: object
                        additionalProperties:
                          type: object
                          description: One entry of a Secret.
                          properties:
                            name:
                              type: string
                              description: The Secret's name.
                            key:
                              type: string
                              description: The entry's key.
                        description: Variables taken from Secrets, by the variable's name.
                      configMaps:
                        type: array
                        items:
                          type: object
                          description: A ConfigMap and where it appears.
                          properties:
                            name:
                              type: string
                              description: The ConfigMap's name.
                            path:
                              type: string
                              description: The folder to mount it at, read-only.
                        description: ConfigMaps to mount.
                      secrets:
                        type: array
                        items:
                          type: object
                          description: A Secret and where it appears.
                          properties:
                            name:
                              type: string
                              description: The Secret's name.
                            path:
                              type: string
                              description: The folder to mount it at.
                            secretType:
                              type: string
                              description: '`GCPServiceAccount` points GOOGLE_APPLICATION_CREDENTIALS
                                at its `key.json`, and `HadoopDelegationToken` points HADOOP_TOKEN_FILE_LOCATION
                                at its `hadoop.token`. Any other type, such as `Generic`, is only mounted.'
                        description: Secrets to mount.
                      volumeMounts:
                        type: array
                        items:
                          type: object
                          properties:
                            bindMountOptions:
                              type: array
                              items:
                                type: string
                            mountPath:
                              type: string
                            mountPropagation:
                              type: string
                            name:
                              type: string
                            readOnly:
                              type: boolean
                            recursiveReadOnly:
                              type: string
                            subPath:
                              type: string
                            subPathExpr:
                              type: string
                        description: VolumeMounts of `spec.volumes`. Spark keeps scratch data on those
                          named `spark-local-dir-*`.
                      ports:
                        type: array
                        items:
                          type: object
                          description: A port of the Spark container.
                          properties:
                            name:
                              type: string
                              description: The port's name.
                            protocol:
                              type: string
                              description: '`TCP` (the default), `UDP` or `SCTP`.'
                            containerPort:
                              type: integer
                              format: int32
                              minimum: -2147483648
                              maximum: 2147483647
                              description: The port's number.
                        description: More ports for the Spark container.
                      lifecycle:
                        type: object
                        properties:
                          postStart:
                            type: object
                            properties:
                              exec:
                                type: object
                                properties:
                                  command:
                                    type: array
                                    items:
                                      type: string
                              httpGet:
                                type: object
                                properties:
                                  host:
                                    type: string
                                  httpHeaders:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                  path:
                                    type: string
                                  port:
                                    x-kubernetes-preserve-unknown-fields: true
                                  protocol:
                                    type: string
                                  scheme:
                                    type: string
                              sleep:
                                type: object
                                properties:
                                  seconds:
                                    type: integer
                              tcpSocket:
                                type: object
                                properties:
                                  host:
                                    type: string
                                  port:
                                    x-kubernetes-preserve-unknown-fields: true
                          preStop:
                            type: object
                            properties:
                              exec:
                                type: object
                                properties:
                                  command:
                                    type: array
                                    items:
                                      type: string
                              httpGet:
                                type: object
                                properties:
                                  host:
                                    type: string
                                  httpHeaders:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        name:
                                          type: string
                                        value:
                                          type: string
                                  path:
                                    type: string
                                  port:
                                    x-kubernetes-preserve-unknown-fields: true
                                  protocol:
                                    type: string
                                  scheme:
                                    type: string
                              sleep:
                                type: object
                                properties:
                                  seconds:
                                    type: integer
                              tcpSocket:
                                type: object
                                properties:
                                  host:
                                    type: string
                                  port:
                                    x-kubernetes-preserve-unknown-fields: true
                          stopSignal:
                            type: string
                        description: The Spark container's Lifecycle hooks.
                      securityContext:
                        type: object
                        properties:
                          allowPrivilegeEscalation:
                            type: boolean
                          appArmorProfile:
                            type: object
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                          capabilities:
                            type: object
                            properties:
                              add:
                                type: array
                                items:
                                  type: string
                              drop:
                                type: array
                                items:
                                  type: string
                          privileged:
                            type: boolean
                          procMount:
                            type: string
                          readOnlyRootFilesystem:
                            type: boolean
                          runAsGroup:
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            type: integer
                          seLinuxOptions:
                            type: object
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                          seccompProfile:
                            type: object
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                          windowsOptions:
                            type: object
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                        description: The Spark container's SecurityContext.
                      podSecurityContext:
                        type: object
                        properties:
                          appArmorProfile:
                            type: object
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                          fsGroup:
                            type: integer
                          fsGroupChangePolicy:
                            type: string
                          runAsGroup:
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            type: integer
                          seLinuxChangePolicy:
                            type: string
                          seLinuxOptions:
                            type: object
                            properties:
                              level:
                                type: string
                              role:
                                type: string
                              type:
                                type: string
                              user:
                                type: string
                          seccompProfile:
                            type: object
                            properties:
                              localhostProfile:
                                type: string
                              type:
                                type: string
                          supplementalGroups:
                            type: array
                            items:
                              type: integer
                          supplementalGroupsPolicy:
                            type: string
                          sysctls:
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                          windowsOptions:
                            type: object
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                        description: The pod's PodSecurityContext.
                      sidecars:
                        type: array
                        items:
                          type: object
                          properties:
                            args:
                              type: array
                              items:
                                type: string
                            command:
                              type: array
                              items:
                                type: string
                            env:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    type: object
                                    properties:
                                      configMapKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                      fieldRef:
                                        type: object
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                      fileKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                      resourceFieldRef:
                                        type: object
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            x-kubernetes-preserve-unknown-fields: true
                                          resource:
                                            type: string
                                      secretKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                            envFrom:
                              type: array
                              items:
                                type: object
                                properties:
                                  configMapRef:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  prefix:
                                    type: string
                                  secretRef:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              type: object
                              properties:
                                postStart:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          items:
                                            type: string
                                    httpGet:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                    sleep:
                                      type: object
                                      properties:
                                        seconds:
                                          type: integer
                                    tcpSocket:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                preStop:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          items:
                                            type: string
                                    httpGet:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                    sleep:
                                      type: object
                                      properties:
                                        seconds:
                                          type: integer
                                    tcpSocket:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                stopSignal:
                                  type: string
                            livenessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            name:
                              type: string
                            ports:
                              type: array
                              items:
                                type: object
                                properties:
                                  containerPort:
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    type: string
                            readinessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            resizePolicy:
                              type: array
                              items:
                                type: object
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                            resources:
                              type: object
                              properties:
                                claims:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                limits:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                requests:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              type: array
                              items:
                                type: object
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    type: object
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        type: array
                                        items:
                                          type: integer
                            securityContext:
                              type: object
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                capabilities:
                                  type: object
                                  properties:
                                    add:
                                      type: array
                                      items:
                                        type: string
                                    drop:
                                      type: array
                                      items:
                                        type: string
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  type: integer
                                seLinuxOptions:
                                  type: object
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                seccompProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                windowsOptions:
                                  type: object
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                            startupProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              type: array
                              items:
                                type: object
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                            volumeMounts:
                              type: array
                              items:
                                type: object
                                properties:
                                  bindMountOptions:
                                    type: array
                                    items:
                                      type: string
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                            workingDir:
                              type: string
                        description: Containers that run beside Spark's.
                      initContainers:
                        type: array
                        items:
                          type: object
                          properties:
                            args:
                              type: array
                              items:
                                type: string
                            command:
                              type: array
                              items:
                                type: string
                            env:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    type: object
                                    properties:
                                      configMapKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                      fieldRef:
                                        type: object
                                        properties:
                                          apiVersion:
                                            type: string
                                          fieldPath:
                                            type: string
                                      fileKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                      resourceFieldRef:
                                        type: object
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            x-kubernetes-preserve-unknown-fields: true
                                          resource:
                                            type: string
                                      secretKeyRef:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                            envFrom:
                              type: array
                              items:
                                type: object
                                properties:
                                  configMapRef:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                  prefix:
                                    type: string
                                  secretRef:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              type: object
                              properties:
                                postStart:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          items:
                                            type: string
                                    httpGet:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                    sleep:
                                      type: object
                                      properties:
                                        seconds:
                                          type: integer
                                    tcpSocket:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                preStop:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          items:
                                            type: string
                                    httpGet:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                        path:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                    sleep:
                                      type: object
                                      properties:
                                        seconds:
                                          type: integer
                                    tcpSocket:
                                      type: object
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          x-kubernetes-preserve-unknown-fields: true
                                stopSignal:
                                  type: string
                            livenessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            name:
                              type: string
                            ports:
                              type: array
                              items:
                                type: object
                                properties:
                                  containerPort:
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    type: string
                            readinessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            resizePolicy:
                              type: array
                              items:
                                type: object
                                properties:
                                  resourceName:
                                    type: string
                                  restartPolicy:
                                    type: string
                            resources:
                              type: object
                              properties:
                                claims:
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                limits:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                requests:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              type: array
                              items:
                                type: object
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    type: object
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        type: array
                                        items:
                                          type: integer
                            securityContext:
                              type: object
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                capabilities:
                                  type: object
                                  properties:
                                    add:
                                      type: array
                                      items:
                                        type: string
                                    drop:
                                      type: array
                                      items:
                                        type: string
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  type: integer
                                seLinuxOptions:
                                  type: object
                                  properties:
                                    level:
                                      type: string
                                    role:
                                      type: string
                                    type:
                                      type: string
                                    user:
                                      type: string
                                seccompProfile:
                                  type: object
                                  properties:
                                    localhostProfile:
                                      type: string
                                    type:
                                      type: string
                                windowsOptions:
                                  type: object
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                            startupProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      items:
                                        type: string
                                failureThreshold:
                                  type: integer
                                grpc:
                                  type: object
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      type: integer
                                    service:
                                      type: string
                                httpGet:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                    path:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                initialDelaySeconds:
                                  type: integer
                                periodSeconds:
                                  type: integer
                                successThreshold:
                                  type: integer
                                tcpSocket:
                                  type: object
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      x-kubernetes-preserve-unknown-fields: true
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  type: integer
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              type: array
                              items:
                                type: object
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                            volumeMounts:
                              type: array
                              items:
                                type: object
                                properties:
                                  bindMountOptions:
                                    type: array
                                    items:
                                      type: string
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                            workingDir:
                              type: string
                        description: Containers that run before Spark's.
                      nodeSelector:
                        type: object
                        additionalProperties:
                          type: string
                        description: Node labels to require, over `spec.nodeSelector`.
                      affinity:
                        type: object
                        properties:
                          nodeAffinity:
                            type: object
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    preference:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchFields:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                    weight:
                                      type: integer
                              requiredDuringSchedulingIgnoredDuringExecution:
                                type: object
                                properties:
                                  nodeSelectorTerms:
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchFields:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                          podAffinity:
                            type: object
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    podAffinityTerm:
                                      type: object
                                      properties:
                                        labelSelector:
                                          type: object
                                          properties:
                                            matchExpressions:
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    type: array
                                                    items:
                                                      type: string
                                            matchLabels:
                                              type: object
                                              additionalProperties:
                                                type: string
                                        matchLabelKeys:
                                          type: array
                                          items:
                                            type: string
                                        mismatchLabelKeys:
                                          type: array
                                          items:
                                            type: string
                                        namespaceSelector:
                                          type: object
                                          properties:
                                            matchExpressions:
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    type: array
                                                    items:
                                                      type: string
                                            matchLabels:
                                              type: object
                                              additionalProperties:
                                                type: string
                                        namespaces:
                                          type: array
                                          items:
                                            type: string
                                        topologyKey:
                                          type: string
                                    weight:
                                      type: integer
                              requiredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    labelSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    matchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    mismatchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    namespaceSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    namespaces:
                                      type: array
                                      items:
                                        type: string
                                    topologyKey:
                                      type: string
                          podAntiAffinity:
                            type: object
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    podAffinityTerm:
                                      type: object
                                      properties:
                                        labelSelector:
                                          type: object
                                          properties:
                                            matchExpressions:
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    type: array
                                                    items:
                                                      type: string
                                            matchLabels:
                                              type: object
                                              additionalProperties:
                                                type: string
                                        matchLabelKeys:
                                          type: array
                                          items:
                                            type: string
                                        mismatchLabelKeys:
                                          type: array
                                          items:
                                            type: string
                                        namespaceSelector:
                                          type: object
                                          properties:
                                            matchExpressions:
                                              type: array
                                              items:
                                                type: object
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    type: array
                                                    items:
                                                      type: string
                                            matchLabels:
                                              type: object
                                              additionalProperties:
                                                type: string
                                        namespaces:
                                          type: array
                                          items:
                                            type: string
                                        topologyKey:
                                          type: string
                                    weight:
                                      type: integer
                              requiredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    labelSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    matchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    mismatchLabelKeys:
                                      type: array
                                      items:
                                        type: string
                                    namespaceSelector:
                                      type: object
                                      properties:
                                        matchExpressions:
                                          type: array
                                          items:
                                            type: object
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                type: array
                                                items:
                                                  type: string
                                        matchLabels:
                                          type: object
                                          additionalProperties:
                                            type: string
                                    namespaces:
                                      type: array
                                      items:
                                        type: string
                                    topologyKey:
                                      type: string
                        description: The pod's Affinity.
                      tolerations:
                        type: array
                        items:
                          type: object
                          properties:
                            effect:
                              type: string
                            key:
                              type: string
                            operator:
                              type: string
                            tolerationSeconds:
                              type: integer
                            value:
                              type: string
                        description: The pod's Tolerations.
                      schedulerName:
                        type: string
                        description: The pod's scheduler, unless `spec.batchScheduler` names one.
                      priorityClassName:
                        type: string
                        description: The pod's PriorityClass.
                      hostNetwork:
                        type: boolean
                        description: Whether the pod uses the node's network.
                      hostAliases:
                        type: array
                        items:
                          type: object
                          properties:
                            hostnames:
                              type: array
                              items:
                                type: string
                            ip:
                              type: string
                        description: HostAliases for /etc/hosts.
                      dnsConfig:
                        type: object
                        properties:
                          nameservers:
                            type: array
                            items:
                              type: string
                          options:
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                          searches:
                            type: array
                            items:
                              type: string
                        description: The pod's PodDNSConfig.
                      shareProcessNamespace:
                        type: boolean
                        description: Whether the pod's containers see each other's processes.
                      terminationGracePeriodSeconds:
                        type: integer
                        format: int64
                        description: Seconds between SIGTERM and SIGKILL.
                      instances:
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 2147483647
                        description: How many to start. Default 1, unless allocation is dynamic.
                      deleteOnTermination:
                        type: boolean
                        description: Whether an executor's pod is deleted once it ends. Default true.
                  dynamicAllocation:
                    type: object
                    description: Executors that come and go with the load.
                    properties:
                      enabled:
                        type: boolean
                        description: Whether the other fields here apply.
                      initialExecutors:
                        type: integer
                        format: int32
                        minimum: -2147483648
                        maximum: 2147483647
                        description: How many to start with.
                      minExecutors:
                        type: integer
                        format: int32
                        minimum: -2147483648
                        maximum: 2147483647
                        description: The fewest to keep.
                      maxExecutors:
                        type: integer
                        format: int32
                        minimum: -2147483648
                        maximum: 2147483647
                        description: The most to ask for.
                      shuffleTrackingEnabled:
                        type: boolean
                        description: Whether executors that hold shuffle data stay. Default true.
                      shuffleTrackingTimeout:
                        type: integer
                        format: int64
                        description: Milliseconds that shuffle data keeps an idle executor.
                  managedBy:
                    type: string
                    enum:
                    - ''
                    - kueue.x-k8s.io/multikueue
                    - sparkoperator.k8s.io/spark-operator
                    description: 'The controller that runs the application: by default, this operator.
                      An existing application cannot move to another controller.'
                  suspend:
                    type: boolean
                    description: Whether the application is held, with no pods.
                  restartPolicy:
                    type: object
                    description: When the application runs again.
                    properties:
                      type:
                        type: string
                        enum:
                        - ''
                        - Always
                        - Never
                        - OnFailure
                        description: '`Never` (the default), `OnFailure`, or `Always`, even after success.'
                      onFailureRetries:
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 2147483647
                        description: How often `OnFailure` retries a failed run. Default 0.
                      onFailureRetryInterval:
                        type: integer
                        format: int64
                        minimum: 1
                        description: Seconds before a rerun, times the attempts. Default 5.
                      onSubmissionFailureRetries:
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 2147483647
                        description: How often `OnFailure` retries a refused submission. Default 0.
                      onSubmissionFailureRetryInterval:
                        type: integer
                        format: int64
                        minimum: 1
                        description: Seconds before resubmitting, times the attempts. Default 5.
                  timeToLiveSeconds:
                    type: integer
                    format: int64
                    description: Seconds after its end at which the application is deleted.
                  failureRetries:
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    description: Ignored, as in Kubeflow. Use `restartPolicy.onFailureRetries`.
                  retryInterval:
                    type: integer
                    format: int64
                    description: Ignored, as in Kubeflow. Use `restartPolicy.onFailureRetryInterval`.
                  monitoring:
                    type: object
                    description: Metrics for Prometheus.
                    properties:
                      exposeDriverMetrics:
                        type: boolean
                        description: Whether the driver exports.
                      exposeExecutorMetrics:
                        type: boolean
                        description: Whether executors export.
                      metricsProperties:
                        type: string
                        description: The text of `metrics.properties`, in place of Stoker's.
                      metricsPropertiesFile:
                        type: string
                        description: That file's path in the image, over `metricsProperties`.
                      prometheus:
                        type: object
                        description: The JMX exporter. Without it, the other fields do nothing.
                        properties:
                          jmxExporterJar:
                            type: string
                            description: The agent's path in the image.
                          port:
                            type: integer
                            format: int64
                            minimum: 1024
                            maximum: 49151
                            description: Its port. Default 8090.
                          portName:
                            type: string
                            description: The port's name. Default `jmx-exporter`.
                          configFile:
                            type: string
                            description: Its configuration's path in the image, over `configuration`.
                          configuration:
                            type: string
                            description: Its configuration, in place of Stoker's rules.
                  sparkUIOptions:
                    type: object
                    description: The web UI's Service and Ingress.
                    properties:
                      servicePort:
                        type: integer
                        format: int32
                        minimum: -2147483648
                        maximum: 2147483647
                        description: The Service's port.
                      servicePortName:
                        type: string
                        description: That port's name.
                      serviceType:
                        type: string
                        description: The Service's type. Default `ClusterIP`.
                      serviceLabels:
                        type: object
                        additionalProperties:
                          type: string
                        description: Labels for the Service.
                      serviceAnnotations:
                        type: object
                        additionalProperties:
                          type: string
                        description: Annotations for the Service.
                      ingressAnnotations:
                        type: object
                        additionalProperties:
                          type: string
                        description: Annotations for the Ingress, in place of `--ingress-annotations`.
                      ingressTLS:
                        type: array
                        items:
                          type: object
                          properties:
                            hosts:
                              type: array
                              items:
                                type: string
                            secretName:
                              type: string
                        description: IngressTLS entries, in place of `--ingress-tls`.
                  driverIngressOptions:
                    type: array
                    items:
                      type: object
                      description: A port of the driver, published through a Service and an Ingress.
                      properties:
                        servicePort:
                          type: integer
                          format: int32
                          minimum: -2147483648
                          maximum: 2147483647
                          description: The Service's port.
                        servicePortName:
                          type: string
                          description: That port's name.
                        serviceType:
                          type: string
                          description: The Service's type. Default `ClusterIP`.
                        serviceLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels for the Service.
                        serviceAnnotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: Annotations for the Service.
                        ingressAnnotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: Annotations for the Ingress, in place of `--ingress-annotations`.
                        ingressTLS:
                          type: array
                          items:
                            type: object
                            properties:
                              hosts:
                                type: array
                                items:
                                  type: string
                              secretName:
                                type: string
                          description: IngressTLS entries, in place of `--ingress-tls`.
                        ingressURLFormat:
                          type: string
                          description: The Ingress's URL, with `{{$appName}}`, `{{$appNamespace}}` and
                            `{{$appId}}`. `--allowed-ingress-hosts` must allow it.
                    description: More ports of the driver to publish.
                  driverPodDisruptionBudget:
                    type: boolean
                    description: Whether a drain must wait for the driver. Needs `--enable-driver-pdb`.
                  batchScheduler:
                    type: string
                    description: The scheduler of all pods. With `--enable-batch-scheduler`, `volcano`,
                      `yunikorn` and any of `--kube-scheduler-names` schedule them as a gang.
                  batchSchedulerOptions:
                    type: object
                    description: Settings for the batch scheduler.
                    properties:
                      queue:
                        type: string
                        description: The Volcano or YuniKorn queue.
                      priorityClassName:
                        type: string
                        description: The Volcano PodGroup's PriorityClass.
                      resources:
                        type: object
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: The PodGroup's minimum, in place of the sum of the pods' requests.
                required:
                - mainApplicationFile
              suspend:
                type: boolean
                description: Whether to start no more runs.
              concurrencyPolicy:
                type: string
                description: 'While a run is unfinished: `Allow` (default), `Forbid` or `Replace`.'
              successfulRunHistoryLimit:
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
                description: How many completed runs to keep. Default 1.
              failedRunHistoryLimit:
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
                description: How many failed runs to keep. Default 1.
            required:
            - schedule
            - template
          status:
            type: object
            description: The observed state of a ScheduledSparkApplication.
            properties:
              scheduleState:
                type: string
              reason:
                type: string
              nextRun:
                type: string
                format: date-time
                nullable: true
              lastRun:
                type: string
                format: date-time
                nullable: true
              lastRunName:
                type: string
              pastSuccessfulRunNames:
                type: array
                items:
                  type: string
              pastFailedRunNames:
                type: array
                items:
                  type: string
              observedGeneration:
                type: integer
                format: int64
              stoker:
                type: object
                description: What Stoker must remember across its own restarts.
                properties:
                  timetable:
                    type: string
                  recent:
                    type: array
                    items:
                      type: object
                      description: One of a schedule's applications that has reached a final state.
                      properties:
                        name:
                          type: string
                        start:
                          type: string
                          format: date-time
                          nullable: true
                        end:
                          type: string
                          format: date-time
                          nullable: true
                        cause:
                          type: string
                      required:
                      - name
                      - start
                      - end
                  recentTicks:
                    type: object
                    additionalProperties:
                      type: string
                      format: date-time
                      nullable: true
                  failure:
                    type: string
                  lastSuccess:
                    type: string
                    format: date-time
                    nullable: true
                  startedSinceSuccess:
                    type: integer
                    format: int64
                  skippedSince:
                    type: string
                    format: date-time
                    nullable: true
                  grown:
                    type: object
                    description: Sizes by role, and why they last grew.
                    properties:
                      fingerprint:
                        type: string
                      sizes:
                        type: object
                        additionalProperties:
                          type: object
                          description: The memory fields of the driver or the executors. A field that
                            has not grown is empty.
                          properties:
                            memory:
                              type: string
                            memoryOverhead:
                              type: string
                            memoryLimit:
                              type: string
                      largestPod:
                        type: integer
                        format: int64
                      reason:
                        type: string
                    required:
                    - fingerprint
                    - sizes
                  ticks:
                    type: array
                    items:
                      type: object
                      description: Consecutive ticks that had the same outcome.
                      properties:
                        first:
                          type: string
                          format: date-time
                          nullable: true
                        last:
                          type: string
                          format: date-time
                          nullable: true
                        outcome:
                          type: string
                        timetable:
                          type: string
                      required:
                      - first
                      - last
                      - outcome
                  admitted:
                    type: string
                  unservedSince:
                    type: string
                    format: date-time
                    nullable: true
                  delayedUntil:
                    type: string
                    format: date-time
                    nullable: true
                  localZone:
                    type: string
                  backfill:
                    type: object
                    description: The progress of the latest backfill.
                    properties:
                      id:
                        type: string
                      state:
                        type: string
                      days:
                        type: string
                      message:
                        type: string
                      remainingFrom:
                        type: string
                        format: date-time
                        nullable: true
                      until:
                        type: string
                        format: date-time
                        nullable: true
                      running:
                        type: array
                        items:
                          type: string
                          format: date-time
                          nullable: true
                      succeeded:
                        type: integer
                        format: int64
                      failed:
                        type: integer
                        format: int64
                      skipped:
                        type: integer
                        format: int64
                      skippedTicks:
                        type: array
                        items:
                          type: object
                          description: Consecutive ticks that had the same outcome.
                          properties:
                            first:
                              type: string
                              format: date-time
                              nullable: true
                            last:
                              type: string
                              format: date-time
                              nullable: true
                            outcome:
                              type: string
                            timetable:
                              type: string
                          required:
                          - first
                          - last
                          - outcome
                    required:
                    - id
                    - state
                  tracksBackfills:
                    type: boolean
                x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sparkconnects.sparkoperator.k8s.io
  annotations:
    api-approved.kubernetes.io: https://github.com/kubeflow/spark-operator/pull/1298
spec:
  group: sparkoperator.k8s.io
  scope: Namespaced
  names:
    kind: SparkConnect
    listKind: SparkConnectList
    plural: sparkconnects
    singular: sparkconnect
    shortNames:
    - sparkconn
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
      priority: 0
    - name: Status
      type: string
      jsonPath: .status.state
      priority: 0
    - name: PodName
      type: string
      jsonPath: .status.server.podName
      priority: 0
    schema:
      openAPIV3Schema:
        type: object
        description: A Spark Connect server and its executors.
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            description: A Spark Connect server and its executors.
            properties:
              sparkVersion:
                type: string
                description: The value of the `spark-version` label.
              image:
                type: string
                description: The image of every pod whose template names none.
              sparkConf:
                type: object
                additionalProperties:
                  type: string
                description: Spark properties.
              hadoopConf:
                type: object
                additionalProperties:
                  type: string
                description: Hadoop properties; `spark.hadoop.` is optional.
              deps:
                type: object
                description: What the server fetches as it starts, for itself and its executors.
                properties:
                  jars:
                    type: array
                    items:
                      type: string
                    description: Jars for the class path.
                  packages:
                    type: array
                    items:
                      type: string
                    description: Maven coordinates to resolve.
                  excludePackages:
                    type: array
                    items:
                      type: string
                    description: '`group:artifact` pairs to leave out of `packages`.'
                  repositories:
                    type: array
                    items:
                      type: string
                    description: More Maven repositories for `packages`.
              server:
                type: object
                description: The server, which is the Spark driver.
                properties:
                  cores:
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                    description: Cores that Spark uses, and the default CPU request.
                  coreRequest:
                    x-kubernetes-int-or-string: true
                    description: The CPU request, if not `cores`.
                  coreLimit:
                    x-kubernetes-int-or-string: true
                    description: The CPU limit.
                  memory:
                    type: string
                    description: Its heap. The pod requests the overhead as well.
                  gpu:
                    type: object
                    description: GPUs for the pod and for Spark's scheduler. `sparkConf` must name a discovery
                      script.
                    properties:
                      name:
                        type: string
                        description: The resource that the device plugin offers.
                      quantity:
                        type: integer
                        format: int64
                        description: How many each pod gets.
                  template:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: The pod to start from.
                  service:
                    type: object
                    properties:
                      apiVersion:
                        type: string
                      kind:
                        type: string
                      metadata:
                        type: object
                        properties:
                          annotations:
                            type: object
                            additionalProperties:
                              type: string
                          creationTimestamp:
                            type: string
                          deletionGracePeriodSeconds:
                            type: integer
                          deletionTimestamp:
                            type: string
                          finalizers:
                            type: array
                            items:
                              type: string
                          generateName:
                            type: string
                          generation:
                            type: integer
                          labels:
                            type: object
                            additionalProperties:
                              type: string
                          managedFields:
                            type: array
                            items:
                              type: object
                              properties:
                                apiVersion:
                                  type: string
                                fieldsType:
                                  type: string
                                fieldsV1:
                                  x-kubernetes-preserve-unknown-fields: true
                                manager:
                                  type: string
                                operation:
                                  type: string
                                subresource:
                                  type: string
                                time:
                                  type: string
                          name:
                            type: string
                          namespace:
                            type: string
                          ownerReferences:
                            type: array
                            items:
                              type: object
                              properties:
                                apiVersion:
                                  type: string
                                blockOwnerDeletion:
                                  type: boolean
                                controller:
                                  type: boolean
                                kind:
                                  type: string
                                name:
                                  type: string
                                uid:
                                  type: string
                          resourceVersion:
                            type: string
                          selfLink:
                            type: string
                          uid:
                            type: string
                      spec:
                        type: object
                        properties:
                          allocateLoadBalancerNodePorts:
                            type: boolean
                          clusterIP:
                            type: string
                          clusterIPs:
                            type: array
                            items:
                              type: string
                          externalIPs:
                            type: array
                            items:
                              type: string
                          externalName:
                            type: string
                          externalTrafficPolicy:
                            type: string
                          healthCheckNodePort:
                            type: integer
                          internalTrafficPolicy:
                            type: string
                          ipFamilies:
                            type: array
                            items:
                              type: string
                          ipFamilyPolicy:
                            type: string
                          loadBalancerClass:
                            type: string
                          loadBalancerIP:
                            type: string
                          loadBalancerSourceRanges:
                            type: array
                            items:
                              type: string
                          ports:
                            type: array
                            items:
                              type: object
                              properties:
                                appProtocol:
                                  type: string
                                name:
                                  type: string
                                nodePort:
                                  type: integer
                                port:
                                  type: integer
                                protocol:
                                  type: string
                                targetPort:
                                  x-kubernetes-preserve-unknown-fields: true
                          publishNotReadyAddresses:
                            type: boolean
                          selector:
                            type: object
                            additionalProperties:
                              type: string
                          sessionAffinity:
                            type: string
                          sessionAffinityConfig:
                            type: object
                            properties:
                              clientIP:
                                type: object
                                properties:
                                  timeoutSeconds:
                                    type: integer
                          trafficDistribution:
                            type: string
                          type:
                            type: string
                      status:
                        type: object
                        properties:
                          conditions:
                            type: array
                            items:
                              type: object
                              properties:
                                lastTransitionTime:
                                  type: string
                                message:
                                  type: string
                                observedGeneration:
                                  type: integer
                                reason:
                                  type: string
                                status:
                                  type: string
                                type:
                                  type: string
                          loadBalancer:
                            type: object
                            properties:
                              ingress:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    hostname:
                                      type: string
                                    ip:
                                      type: string
                                    ipMode:
                                      type: string
                                    ports:
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          error:
                                            type: string
                                          port:
                                            type: integer
                                          protocol:
                                            type: string
                    description: The Service to start from.
              executor:
                type: object
                description: The executors, which the server creates.
                properties:
                  cores:
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                    description: Cores that Spark uses, and the default CPU request.
                  coreRequest:
                    x-kubernetes-int-or-string: true
                    description: The CPU request, if not `cores`.
                  coreLimit:
                    x-kubernetes-int-or-string: true
                    description: The CPU limit.
                  memory:
                    type: string
                    description: Its heap. The pod requests the overhead as well.
                  gpu:
                    type: object
                    description: GPUs for the pod and for Spark's scheduler. `sparkConf` must name a discovery
                      script.
                    properties:
                      name:
                        type: string
                        description: The resource that the device plugin offers.
                      quantity:
                        type: integer
                        format: int64
                        description: How many each pod gets.
                  template:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: The pod to start from.
                  instances:
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                    description: How many to run. Spark's default is 2.
              dynamicAllocation:
                type: object
                description: Executors that come and go with the load.
                properties:
                  enabled:
                    type: boolean
                    description: Whether the other fields here apply.
                  initialExecutors:
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    description: How many to start with.
                  minExecutors:
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    description: The fewest to keep.
                  maxExecutors:
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    description: The most to ask for.
                  shuffleTrackingEnabled:
                    type: boolean
                    description: Whether executors that hold shuffle data stay. Default true.
                  shuffleTrackingTimeout:
                    type: integer
                    format: int64
                    description: Milliseconds that shuffle data keeps an idle executor.
          status:
            type: object
            description: The observed state of a SparkConnect.
            properties:
              state:
                type: string
              server:
                type: object
                description: Where to find the server.
                properties:
                  podName:
                    type: string
                  podIp:
                    type: string
                  serviceName:
                    type: string
              executors:
                type: object
                additionalProperties:
                  type: integer
                  format: int64
              conditions:
                type: array
                items:
                  type: object
                  description: A standard Kubernetes condition.
                  properties:
                    type:
                      type: string
                    status:
                      type: string
                    reason:
                      type: string
                    message:
                      type: string
                    lastTransitionTime:
                      type: string
                      format: date-time
                      nullable: true
                    observedGeneration:
                      type: integer
                      format: int64
                  required:
                  - type
                  - status
              startTime:
                type: string
                format: date-time
                nullable: true
              lastUpdateTime:
                type: string
                format: date-time
                nullable: true
              observedGeneration:
                type: integer
                format: int64
              stoker:
                type: object
                description: What Stoker must remember across its own restarts.
                properties:
                  serverUID:
                    type: string
                  fingerprint:
                    type: string
                  failures:
                    type: integer
                    format: int64
                  replaceAt:
                    type: string
                    format: date-time
                    nullable: true
                  serviceLabels:
                    type: array
                    items:
                      type: string
                  serviceAnnotations:
                    type: array
                    items:
                      type: string
                  annotations:
                    type: object
                    additionalProperties:
                      type: string
                  defaults:
                    type: object
                    description: What the namespace's SparkPolicies added to the manifest.
                    properties:
                      annotations:
                        type: object
                        additionalProperties:
                          type: string
                      spec:
                        type: string
                  cause:
                    type: object
                    description: What ended a run.
                    properties:
                      class:
                        type: string
                      container:
                        type: string
                      message:
                        type: string
                      exitCode:
                        type: integer
                        format: int64
                      reason:
                        type: string
                    required:
                    - class
                  logUnread:
                    type: boolean
                  executorDeaths:
                    type: object
                    description: How many of a run's executors died of each cause, and the latest few.
                    properties:
                      containerOOM:
                        type: integer
                        format: int64
                      heapOOM:
                        type: integer
                        format: int64
                      evicted:
                        type: integer
                        format: int64
                      preempted:
                        type: integer
                        format: int64
                      other:
                        type: integer
                        format: int64
                      samples:
                        type: array
                        items:
                          type: object
                          description: One executor that died.
                          properties:
                            pod:
                              type: string
                            class:
                              type: string
                            message:
                              type: string
                          required:
                          - pod
                          - class
                  countedDeaths:
                    type: object
                    description: 'The executors already counted: every ID up to `through` that is not
                      in `living`.'
                    properties:
                      through:
                        type: integer
                        format: int64
                      living:
                        type: array
                        items:
                          type: integer
                          format: int64
                  lastDeath:
                    type: string
                    format: date-time
                    nullable: true
                  sampled:
                    type: object
                    description: All samples of one driver pod so far.
                    properties:
                      podUID:
                        type: string
                      at:
                        type: string
                        format: date-time
                        nullable: true
                      answeredAt:
                        type: string
                        format: date-time
                        nullable: true
                      failure:
                        type: string
                      failingSince:
                        type: string
                        format: date-time
                        nullable: true
                      activity:
                        type: string
                      since:
                        type: string
                        format: date-time
                        nullable: true
                      lasted:
                        type: integer
                        format: int64
                      progress:
                        type: object
                        description: Counts over all Spark jobs that the run has started so far. More
                          jobs may follow.
                        properties:
                          completedTasks:
                            type: integer
                            format: int64
                          activeTasks:
                            type: integer
                            format: int64
                          failedTasks:
                            type: integer
                            format: int64
                          totalTasks:
                            type: integer
                            format: int64
                          completedStages:
                            type: integer
                            format: int64
                          activeStages:
                            type: integer
                            format: int64
                          failedStages:
                            type: integer
                            format: int64
                          completedJobs:
                            type: integer
                            format: int64
                          activeJobs:
                            type: integer
                            format: int64
                          failedJobs:
                            type: integer
                            format: int64
                          lastTaskTime:
                            type: string
                            format: date-time
                            nullable: true
                          usualSeconds:
                            type: integer
                            format: int64
                        required:
                        - completedTasks
                        - activeTasks
                        - failedTasks
                        - totalTasks
                      records:
                        type: integer
                        format: int64
                      stagesUnderWay:
                        type: boolean
                      isStream:
                        type: boolean
                      longestTask:
                        type: integer
                        format: int64
                      longestIdle:
                        type: integer
                        format: int64
                      executors:
                        type: integer
                        format: int64
                      tasksPerExecutor:
                        type: integer
                        format: int64
                      driver:
                        type: object
                        description: The most memory that the driver, or any one executor, was seen to
                          use.
                        properties:
                          heapMiB:
                            type: integer
                            format: int64
                          outsideHeapMiB:
                            type: integer
                            format: int64
                          processMetrics:
                            type: boolean
                          unifiedMiB:
                            type: integer
                            format: int64
                          storageMiB:
                            type: integer
                            format: int64
                          directMiB:
                            type: integer
                            format: int64
                      executor:
                        type: object
                        description: The most memory that the driver, or any one executor, was seen to
                          use.
                        properties:
                          heapMiB:
                            type: integer
                            format: int64
                          outsideHeapMiB:
                            type: integer
                            format: int64
                          processMetrics:
                            type: boolean
                          unifiedMiB:
                            type: integer
                            format: int64
                          storageMiB:
                            type: integer
                            format: int64
                          directMiB:
                            type: integer
                            format: int64
                      driverGC:
                        type: number
                      clock:
                        type: integer
                        format: int64
                      slotTime:
                        type: integer
                        format: int64
                      busyTime:
                        type: integer
                        format: int64
                      jobs:
                        type: object
                        description: Sums over the Spark jobs that have ended, since Spark itself keeps
                          only the latest 1,000.
                        properties:
                          until:
                            type: integer
                            format: int64
                          completed:
                            type: integer
                            format: int64
                          failed:
                            type: integer
                            format: int64
                          completedStages:
                            type: integer
                            format: int64
                          failedStages:
                            type: integer
                            format: int64
                          completedTasks:
                            type: integer
                            format: int64
                          failedTasks:
                            type: integer
                            format: int64
                      stages:
                        type: object
                        description: Sums over the stages that have ended. Times are in milliseconds.
                        properties:
                          until:
                            type: integer
                            format: int64
                          count:
                            type: integer
                            format: int64
                          reported:
                            type: integer
                            format: int64
                          runTime:
                            type: integer
                            format: int64
                          gcTime:
                            type: integer
                            format: int64
                          spilledBytes:
                            type: integer
                            format: int64
                          mostTasks:
                            type: integer
                            format: int64
                      activeStages:
                        type: object
                        description: Sums over the stages that run. A run's last stage is seldom seen
                          to end.
                        properties:
                          runTime:
                            type: integer
                            format: int64
                          gcTime:
                            type: integer
                            format: int64
                          spilledBytes:
                            type: integer
                            format: int64
                      stagesNotBefore:
                        type: string
                        format: date-time
                        nullable: true
                    required:
                    - podUID
                    - at
                  endedIdle:
                    type: integer
                    format: int64
                x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sparkpolicies.stoker.dev
spec:
  group: stoker.dev
  scope: Namespaced
  names:
    kind: SparkPolicy
    listKind: SparkPolicyList
    plural: sparkpolicies
    singular: sparkpolicy
    shortNames:
    - sparkpol
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Status
      type: string
      jsonPath: .status.state
      priority: 0
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
      priority: 0
    - name: Message
      type: string
      jsonPath: .status.conditions[0].message
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: Defaults and limits for the Spark jobs and Connect servers of one namespace.
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            description: Defaults and limits for the Spark jobs and Connect servers of one namespace.
            properties:
              defaults:
                type: object
                description: What a manifest gets where it says nothing itself.
                properties:
                  annotations:
                    type: object
                    additionalProperties:
                      type: string
                    description: Annotations that override a flag.
                  spec:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Fields of a SparkApplication's spec.
              limits:
                type: object
                description: What no manifest may exceed.
                properties:
                  maxRunning:
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                    description: How many applications run at once. 0 pauses the namespace.
                  maxExecutors:
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                    description: The most executors of one run.
                  maxPodCores:
                    x-kubernetes-int-or-string: true
                    description: The largest CPU request or limit of one pod.
                  maxPodMemory:
                    x-kubernetes-int-or-string: true
                    description: The largest memory request or limit of one pod.
                  maxPriority:
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    description: The highest `stoker.dev/priority`.
                  images:
                    type: array
                    items:
                      type: string
                    description: The images allowed, where `*` is any text.
          status:
            type: object
            description: Whether the policy can be applied.
            properties:
              state:
                type: string
              conditions:
                type: array
                items:
                  type: object
                  description: A standard Kubernetes condition.
                  properties:
                    type:
                      type: string
                    status:
                      type: string
                    reason:
                      type: string
                    message:
                      type: string
                    lastTransitionTime:
                      type: string
                      format: date-time
                      nullable: true
                  required:
                  - type
                  - status
              observedGeneration:
                type: integer
                format: int64
              stoker:
                type: object
                x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sparkrecords.stoker.dev
spec:
  group: stoker.dev
  scope: Namespaced
  names:
    kind: SparkRecord
    listKind: SparkRecordList
    plural: sparkrecords
    singular: sparkrecord
    shortNames:
    - sparkrec
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Day
      type: string
      jsonPath: .data.day
      priority: 0
    - name: Runs
      type: integer
      jsonPath: .data.total.runs[0]
      priority: 0
    - name: Failed
      type: integer
      jsonPath: .data.total.failed[0]
      priority: 0
    - name: Written
      type: date
      jsonPath: .data.writtenAt
      priority: 0
    - name: Incomplete
      type: string
      jsonPath: .data.incomplete
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: A namespace's latest runs and daily usage. Only Stoker's operator writes it.
        required:
        - data
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          data:
            type: object
            description: The runs and the usage, in the format that `format` numbers.
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-map-type: atomic
