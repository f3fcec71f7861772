steps:
- method: PUT
  path: /apis/sparkoperator.k8s.io/v1beta2/namespaces/team/sparkapplications/job/status
  body:
    apiVersion: sparkoperator.k8s.io/v1beta2
    kind: SparkApplication
    metadata: {name: job, uid: app-uid, resourceVersion: '7'}
    status:
      a: {b: 1}
      c: null
  content_type: application/json
  query: null
- method: PATCH
  path: /apis/sparkoperator.k8s.io/v1beta2/namespaces/team/sparkapplications/job
  body:
    spec: {}
    metadata: {uid: app-uid, resourceVersion: '7'}
  content_type: application/merge-patch+json
  query: null
- method: PATCH
  path: /apis/sparkoperator.k8s.io/v1beta2/namespaces/team/sparkapplications/job
  body:
    metadata:
      labels: {a: b}
      uid: app-uid
      resourceVersion: '7'
  content_type: application/merge-patch+json
  query: null
- method: POST
  path: /api/v1/namespaces/team/pods
  body:
    metadata: {name: a}
  content_type: application/json
  query: null
- method: PATCH
  path: /api/v1/namespaces/team/pods/a/resize
  body: {b: 1}
  content_type: application/strategic-merge-patch+json
  query: null
- method: DELETE
  path: /apis/networking.k8s.io/v1/namespaces/team/ingresses/a
  body:
    propagationPolicy: Background
    gracePeriodSeconds: 0
    preconditions: {uid: u, resourceVersion: '5'}
  content_type: application/json
  query: null
- {method: GET, path: /api/v1/namespaces/team/pods/a, body: null, content_type: application/json, query: null}
- method: GET
  path: /api/v1/namespaces/team/pods
  body: null
  content_type: application/json
  query: {labelSelector: k=v}
