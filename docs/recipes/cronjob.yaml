# The image holds tfstrata, terraform, a shell and the code under /infra.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tfstrata-drift
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4
      parallelism: 4
      backoffLimitPerIndex: 0
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: tfstrata # bound to a read-only cloud role
          containers:
            - name: drift
              image: registry.example.com/infra:latest
              command:
                - sh
                - -c
                - exec tfstrata drift /infra --recursive --shard "$JOB_COMPLETION_INDEX/4" --history /history --new-only
              envFrom:
                - secretRef:
                    name: tfstrata # TFSTRATA_WEBHOOK
              volumeMounts:
                - name: history
                  mountPath: /history
          volumes:
            - name: history
              persistentVolumeClaim:
                claimName: tfstrata-history # ReadWriteMany
