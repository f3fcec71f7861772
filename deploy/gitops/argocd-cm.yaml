# Argo CD's health check for Stoker's kinds. See docs/guides/gitops.md.
# This is a patch. Do not `kubectl apply` it, which would remove Argo CD's other settings.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.sparkoperator.k8s.io_SparkApplication: &check |
    -- Argo CD runs this as Lua 5.1, without the string and math libraries.
    -- Degraded fails a sync, so it is not used for a problem that a limited retry may still cure.
    local meta, spec, status = obj.metadata, obj.spec or {}, obj.status or {}
    local annotations, ledger = meta.annotations or {}, status.stoker or {}
    local CRASH_LOOP = 3
    local UNSEEN = "Stoker has not acted on the latest change yet"

    -- The condition of this type if it has this status, and otherwise nil.
    local function condition(name, value)
      for _, each in ipairs(status.conditions or {}) do
        if each.type == name and each.status == value then return each end
      end
      return nil
    end

    local function message(name, value)
      return (condition(name, value) or {}).message
    end

    -- Kubeflow's operator writes no observedGeneration.
    local function is_outdated()
      return status.observedGeneration ~= nil and status.observedGeneration ~= meta.generation
    end

    -- A request for a rerun does not raise the generation.
    local function awaits_rerun(finished)
      local token = annotations["stoker.dev/rerun"]
      local queued = ((meta.labels or {})["kueue.x-k8s.io/queue-name"] or "") ~= ""
      if not token or not status.stoker or spec.suspend or (finished and queued) then return false end
      return token ~= (ledger.rerunToken or "")
    end

    -- An edit resets the attempts, and so ends a loop.
    local function keeps_failing()
      local runs = status.runs or {}
      for back = 0, CRASH_LOOP - 1 do
        if not (runs[#runs - back] or {}).cause then return false end
      end
      return (status.executionAttempts or 0) >= CRASH_LOOP
        or (status.submissionAttempts or 0) >= CRASH_LOOP
    end

    local function application()
      local current = status.applicationState or {}
      local state, failure = current.state or "", current.errorMessage
      local finished = state == "COMPLETED" or state == "FAILED"
      local manager = spec.managedBy or ""
      local elsewhere = manager ~= "" and manager ~= "sparkoperator.k8s.io/spark-operator"

      if meta.deletionTimestamp then
        -- Argo CD asks about a deleted object only if it is a hook, whose result it still needs.
        if not finished then return "Degraded", "The application was deleted before it finished" end
      elseif not elsewhere and is_outdated() then
        -- Another manager copies the status from another cluster, where the generations differ.
        return "Progressing", UNSEEN
      elseif condition("SpecValid", "False") then
        return "Degraded", message("SpecValid", "False")
      elseif not elsewhere and awaits_rerun(finished) then
        return "Progressing", "The requested rerun has not started yet"
      end

      if state == "COMPLETED" then return "Healthy", "The application has completed" end
      if state == "FAILED" then return "Degraded", failure or "The application has failed" end
      if spec.suspend and (state == "" or state == "SUSPENDED") then
        return "Suspended", "spec.suspend is true"
      end
      if state == "" and elsewhere then return "Progressing", "Waiting for " .. manager end
      if state == "" then return "Progressing", "No driver exists yet; `stoker explain` says why" end

      -- A stall may pass, or end in a retry.
      local stalled = condition("Stalled", "True")
      if stalled then return "Progressing", "Stalled: " .. stalled.message end

      local unready = message("PodsReady", "False")
      if state == "RUNNING" and not unready then
        -- Argo CD takes a Healthy hook to have succeeded, and may then delete it.
        if annotations["argocd.argoproj.io/hook"] or annotations["helm.sh/hook"] then
          return "Progressing", "The hook is running"
        end
        return "Healthy", message("PodsReady", "True") or "The driver is running"
      end

      local retrying = state == "FAILING" or state == "PENDING_RERUN" or state == "SUBMISSION_FAILED"
      local waiting = message("Waiting", "True")
      local why = (retrying and failure) or waiting or failure or unready
      if retrying and failure and waiting then why = failure .. "; " .. waiting end
      -- Under Always the retries never run out, so the state never becomes FAILED.
      local endless = retrying and (spec.restartPolicy or {}).type == "Always" and keeps_failing()
      return endless and "Degraded" or "Progressing", why and (state .. ": " .. why) or state
    end

    local function schedule()
      if not status.scheduleState or is_outdated() then return "Progressing", UNSEEN end
      if status.scheduleState == "FailedValidation" then return "Degraded", status.reason end
      if spec.suspend then return "Suspended", "spec.suspend is true" end
      -- A failed run is only in the message. As Degraded, it would fail the sync that fixes the job.
      local upcoming = status.nextRun and ("The next run is at " .. status.nextRun)
      return "Healthy", status.reason or upcoming or status.scheduleState
    end

    local function connect()
      local unready = condition("ServerPodReady", "False") or {}
      local unapplied = condition("SpecApplied", "False") or {}
      -- Stoker reads no edit of the spec once the deadline or the idle timeout has passed.
      if unready.reason == "RunDeadlineExceeded" or unready.reason == "IdleTimeout" then
        return "Degraded", unready.message
      end
      if not status.state or is_outdated() then return "Progressing", UNSEEN end
      if unapplied.reason == "RestartNeeded" then return "Suspended", unapplied.message end

      local why = unapplied.message or unready.message or message("ExecutorsAdmitted", "False")
      local looping = ledger.replaceAt and (ledger.failures or 0) >= CRASH_LOOP
      if status.state == "Failed" or unapplied.reason == "Invalid" or looping then
        return "Degraded", why or status.state
      end
      if status.state == "Ready" and not why then return "Healthy", "The server is ready" end
      return "Progressing", why or status.state
    end

    local checks = {
      SparkApplication = application, ScheduledSparkApplication = schedule, SparkConnect = connect,
    }
    local health, text = checks[obj.kind]()
    local ignored = message("AnnotationsValid", "False")
    if ignored then text = text .. "; " .. ignored end
    return {status = health, message = text}
  resource.customizations.health.sparkoperator.k8s.io_ScheduledSparkApplication: *check
  resource.customizations.health.sparkoperator.k8s.io_SparkConnect: *check
  resource.customizations.health.stoker.dev_SparkPolicy: |
    local status = obj.status or {}
    if not status.conditions or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Stoker has not checked it yet"}
    end
    local health = status.state == "Valid" and "Healthy" or "Degraded"
    return {status = health, message = status.conditions[1].message}
