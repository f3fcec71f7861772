SUBMITTED None:
- applicationState: {state: SUBMITTED}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 2}
    demand: {executors: 2, most: 2}
- applicationState: {state: SUBMITTED}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:09Z'
  executors: {pending: 0, running: 0}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
RUNNING None:
- applicationState: {state: RUNNING}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 2}
    demand: {executors: 2, most: 2}
    wasReady: true
- applicationState: {state: RUNNING}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:09Z'
  executors: {pending: 0, running: 0}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
    wasReady: true
UNKNOWN None:
- applicationState: {state: UNKNOWN}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 2}
    demand: {executors: 2, most: 2}
    wasReady: true
- applicationState: {state: UNKNOWN}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:09Z'
  executors: {pending: 0, running: 0}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
    wasReady: true
SUCCEEDING None:
- applicationState: {state: SUCCEEDING}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  runs:
  - {number: 3, start: '2030-01-01T00:00:01Z', end: '2030-01-01T00:00:02Z', outcome: Succeeded}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 2}
    demand: {executors: 2, most: 2}
- applicationState: {state: SUCCEEDING}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  executors: {pending: 0, running: 0}
  runs:
  - {number: 1, start: '2030-01-01T00:00:09Z', end: '2030-01-01T00:00:09Z', outcome: Succeeded}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
COMPLETED None:
- applicationState: {state: COMPLETED}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  runs:
  - {number: 3, start: '2030-01-01T00:00:01Z', end: '2030-01-01T00:00:02Z', outcome: Succeeded}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 2}
    demand: {executors: 2, most: 2}
- applicationState: {state: COMPLETED}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  terminationTime: '2030-01-01T00:00:09Z'
  executors: {pending: 0, running: 0}
  runs:
  - {number: 1, start: '2030-01-01T00:00:09Z', end: '2030-01-01T00:00:09Z', outcome: Succeeded}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
FAILING why:
- applicationState: {state: FAILING, errorMessage: why}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  runs:
  - {number: 3, start: '2030-01-01T00:00:01Z', end: '2030-01-01T00:00:02Z', outcome: Failed, reason: why}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 3}
    demand: {executors: 2, most: 2}
- applicationState: {state: FAILING, errorMessage: why}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  executors: {pending: 0, running: 0}
  runs:
  - {number: 1, start: '2030-01-01T00:00:09Z', end: '2030-01-01T00:00:09Z', outcome: Failed, reason: why}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
FAILED why:
- applicationState: {state: FAILED, errorMessage: why}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  runs:
  - {number: 3, start: '2030-01-01T00:00:01Z', end: '2030-01-01T00:00:02Z', outcome: Failed, reason: why}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 3}
    demand: {executors: 2, most: 2}
- applicationState: {state: FAILED, errorMessage: why}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  terminationTime: '2030-01-01T00:00:09Z'
  executors: {pending: 0, running: 0}
  runs:
  - {number: 1, start: '2030-01-01T00:00:09Z', end: '2030-01-01T00:00:09Z', outcome: Failed, reason: why}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
SUBMISSION_FAILED why:
- applicationState: {state: SUBMISSION_FAILED, errorMessage: why}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  runs:
  - {number: 3, start: '2030-01-01T00:00:01Z', end: '2030-01-01T00:00:02Z', outcome: Refused, reason: why}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 3, refusals: 2}
    demand: {executors: 2, most: 2}
- applicationState: {state: SUBMISSION_FAILED, errorMessage: why}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  executors: {pending: 0, running: 0}
  runs:
  - {number: 1, start: '2030-01-01T00:00:09Z', end: '2030-01-01T00:00:09Z', outcome: Refused, reason: why}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {refusals: 1}
    demand: {executors: 2, most: 2}
PENDING_RERUN why:
- applicationState: {state: PENDING_RERUN, errorMessage: why}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  runs:
  - {number: 3, start: '2030-01-01T00:00:01Z', end: '2030-01-01T00:00:02Z', outcome: Failed, reason: why}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 3}
    demand: {executors: 2, most: 2}
    stoppedAt: '2030-01-01T00:00:09Z'
- applicationState: {state: PENDING_RERUN, errorMessage: why}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  executors: {pending: 0, running: 0}
  runs:
  - {number: 1, start: '2030-01-01T00:00:09Z', end: '2030-01-01T00:00:09Z', outcome: Failed, reason: why}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
    stoppedAt: '2030-01-01T00:00:09Z'
PENDING_RERUN None:
- applicationState: {state: PENDING_RERUN}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  runs:
  - {number: 3, start: '2030-01-01T00:00:01Z', end: '2030-01-01T00:00:02Z', outcome: Restarted}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 2}
    demand: {executors: 2, most: 2}
    stoppedAt: '2030-01-01T00:00:09Z'
- applicationState: {state: PENDING_RERUN}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  executors: {pending: 0, running: 0}
  runs:
  - {number: 1, start: '2030-01-01T00:00:09Z', end: '2030-01-01T00:00:09Z', outcome: Restarted}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
    stoppedAt: '2030-01-01T00:00:09Z'
SUSPENDED None:
- applicationState: {state: SUSPENDED}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:01Z'
  terminationTime: '2030-01-01T00:00:02Z'
  executionAttempts: 3
  submissionAttempts: 2
  executors: {pending: 0, running: 0}
  stoker:
    format: 1
    run: 3
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    rerunToken: earlier
    spent: {failures: 2}
    demand: {executors: 2, most: 2}
- applicationState: {state: SUSPENDED}
  driverInfo: {podName: job-driver}
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  executors: {pending: 0, running: 0}
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 2, most: 2}
unrecorded:
  applicationState: {state: RUNNING}
  driverInfo: {podName: job-driver}
  sparkApplicationId: spark-1
  submissionID: 1541477a-45dd-4a6c-83ac-672b5aaff49f
  lastSubmissionAttemptTime: '2030-01-01T00:00:00Z'
  executionAttempts: 1
  submissionAttempts: 1
  executorState: {exec-1: RUNNING}
  executors: {pending: 0, running: 1}
  conditions:
  - {type: PodsReady, status: 'True', reason: Ready, message: 1/1 executors running, lastTransitionTime: '2030-01-01T00:00:05Z'}
  observedGeneration: 1
  stoker:
    format: 1
    run: 1
    fingerprint: v1-08d0cacc1e28ae21ee4bbfed8d430571
    spent: {}
    demand: {executors: 1, most: 1}
    driverUID: job-driver-uid
    runningSince: '2030-01-01T00:00:05Z'
    wasReady: true
