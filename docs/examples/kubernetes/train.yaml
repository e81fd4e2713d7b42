# A training pod that starts only if its image works on the GPUs that it was given.
apiVersion: v1
kind: Pod
metadata:
  name: train
spec:
  restartPolicy: Never
  volumes:
    - name: envcheck
      emptyDir: {}
  initContainers:
    - name: install-envcheck
      image: registry.example.org/envcheck-installer:latest
      command: [cp, /usr/local/bin/envcheck, /opt/envcheck/envcheck]
      volumeMounts:
        - {name: envcheck, mountPath: /opt/envcheck}
    # The training image itself, since its packages are what is checked.
    - name: envcheck
      image: &image registry.example.org/train:1.0
      command:
        - sh
        - -c
        - |
          report=`/opt/envcheck/envcheck --require gpu 2>&1`
          status=$?
          printf '%s\n' "$report"
          # The kubelet would keep the last 4096 bytes, but the root cause comes first.
          printf '%s\n' "$report" | sed -n '/^error/,$p' | head -c 4096 >/dev/termination-log
          exit $status
      terminationMessagePolicy: FallbackToLogsOnError
      env: &env
        - name: NODE_NAME
          valueFrom:
            fieldRef: {fieldPath: spec.nodeName}
      # The same request as the job's, so the pod needs no further GPU.
      resources: &resources
        limits:
          nvidia.com/gpu: 1
      volumeMounts:
        - {name: envcheck, mountPath: /opt/envcheck, readOnly: true}
  containers:
    - name: train
      image: *image
      command: [python, train.py]
      env: *env
      resources: *resources
