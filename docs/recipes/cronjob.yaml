# Four pods share the stacks of a repository, every hour. First build the image from tfstrata's
# Dockerfile, push it, and put its name in the two places below. Then:
#   kubectl create secret generic tfstrata --from-literal REPOSITORY=https://USER:TOKEN@git.example.com/infra.git \
#     --from-literal TFSTRATA_WEBHOOK=https://…
#   kubectl apply -f cronjob.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tfstrata # bind it to a read-only cloud role
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tfstrata-history
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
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
          serviceAccountName: tfstrata
          securityContext:
            runAsNonRoot: true
            fsGroup: 65532
          initContainers:
            - name: clone
              image: registry.example.com/tfstrata:1
              workingDir: /work
              # The remote is removed because its URL holds the token, which Terraform has no need to see.
              command: [sh, -c, 'git clone --quiet --depth 1 "$REPOSITORY" infra && git -C infra remote remove origin']
              env:
                - name: REPOSITORY
                  valueFrom:
                    secretKeyRef: {name: tfstrata, key: REPOSITORY}
              volumeMounts:
                - {name: work, mountPath: /work}
          containers:
            - name: drift
              image: registry.example.com/tfstrata:1
              workingDir: /work
              command:
                - sh
                - -c
                - exec tfstrata drift infra --recursive --shard "$JOB_COMPLETION_INDEX/4" --history history --new-only
              env:
                - name: TFSTRATA_WEBHOOK
                  valueFrom:
                    secretKeyRef: {name: tfstrata, key: TFSTRATA_WEBHOOK, optional: true}
              volumeMounts:
                - {name: work, mountPath: /work}
                - {name: history, mountPath: /work/history}
          volumes:
            - name: work
              emptyDir: {}
            - name: history
              persistentVolumeClaim:
                claimName: tfstrata-history
