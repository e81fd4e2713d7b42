# Checks the training image once on every GPU node. sweep.sh creates this, reads the reports and deletes it.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: envcheck-sweep
spec:
  selector:
    matchLabels: {app: envcheck-sweep}
  template:
    metadata:
      labels: {app: envcheck-sweep}
    spec:
      # The label and the runtime class are those of NVIDIA's GPU Operator.
      nodeSelector:
        nvidia.com/gpu.present: "true"
      runtimeClassName: nvidia
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      volumes:
        - name: envcheck
          emptyDir: {}
      initContainers:
        - name: install-envcheck
          image: &installer registry.example.org/envcheck-installer:latest
          command: [cp, /usr/local/bin/envcheck, /opt/envcheck/envcheck]
          volumeMounts:
            - {name: envcheck, mountPath: /opt/envcheck}
        - name: envcheck
          image: registry.example.org/train:1.0
          # An init container that fails is restarted, so this one only reports.
          command: [/opt/envcheck/envcheck, --format=json, --fail-on=never]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            # Shows all the node's GPUs without reserving one, so that full nodes are checked too.
            - {name: NVIDIA_VISIBLE_DEVICES, value: all}
            - {name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,utility"}
          volumeMounts:
            - {name: envcheck, mountPath: /opt/envcheck, readOnly: true}
      containers:
        # A DaemonSet restarts a container that ends.
        - name: wait
          image: *installer
          command: [sleep, "86400"]
