# No node offers nvidia.com/gpus, so its pod would stay Pending.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trainer
  namespace: default
spec:
  selector:
    matchLabels: {app: trainer}
  template:
    metadata:
      labels: {app: trainer}
    spec:
      containers:
        - name: trainer
          image: nvcr.io/nvidia/cuda:12.8.1-base-ubuntu24.04
          resources:
            limits:
              nvidia.com/gpus: 1
