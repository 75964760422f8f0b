# kubectl apply --namespace ideameter -f jobs/rayjob.yaml
#
# Replace each FILL_IN. docs/deploying.md has the rest.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: ideameter-score
spec:
  # To retrain or tune, bake the base model into the image, and run one of these:
  #   python /app/jobs/retrain.py s3://BUCKET/ratings.csv -o s3://BUCKET/models/next
  #   python /app/jobs/tune.py s3://BUCKET/ratings.csv -o s3://BUCKET/tuned
  entrypoint: python /app/jobs/score.py s3://FILL_IN_BUCKET/answers.csv -o s3://FILL_IN_BUCKET/runs/first
  # Each retry repeats the command on a new cluster, which continues the run.
  backoffLimit: 3
  shutdownAfterJobFinishes: true
  # This pod outlives the cluster, and keeps the job's log.
  submitterPodTemplate:
    metadata:
      labels: &labels {app: ideameter-score}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: &non_root
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: submitter
          image: &image FILL_IN_REGISTRY/ideameter:FILL_IN_TAG
          env: &environment
            - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
            - {name: RAY_USAGE_STATS_REPORT_URL, value: ""}
          securityContext: &unprivileged
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          resources:
            limits: {cpu: 500m, memory: 1Gi}
  rayClusterSpec:
    # KubeRay adds the probes that suit this version.
    rayVersion: "2.61.0"
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    autoscalerOptions:
      version: v2
      # Longer than the pauses between stages.
      idleTimeoutSeconds: 600
      env: *environment
      securityContext: *unprivileged
    headGroupSpec:
      serviceType: ClusterIP
      # It runs the driver, and no tasks.
      rayStartParams: {num-cpus: "0"}
      template:
        metadata:
          labels: *labels
        spec:
          serviceAccountName: ideameter-score
          securityContext: *non_root
          containers:
            - name: head
              image: *image
              env: *environment
              securityContext: *unprivileged
              ports:
                - {name: gcs-server, containerPort: 6379}
                - {name: dashboard, containerPort: 8265}
              resources:
                limits: {cpu: "2", memory: 12Gi}
    workerGroupSpecs:
      - groupName: gpu
        # Commands size their pools from the nodes that are alive. Raise both of these for a large run.
        replicas: 1
        minReplicas: 1
        maxReplicas: 8
        rayStartParams: {}
        template:
          metadata:
            labels: *labels
          spec:
            serviceAccountName: ideameter-score
            # The account may resize the cluster, which only the head has to do.
            automountServiceAccountToken: false
            securityContext: *non_root
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: worker
                image: *image
                env: *environment
                securityContext: *unprivileged
                resources:
                  # Several actors share a GPU, so keep at least 4 cores for each.
                  limits: {cpu: "6", memory: 24Gi, nvidia.com/gpu: "1"}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ideameter-score
  annotations:
    # The role reads and writes the bucket, so no pod holds a key.
    eks.amazonaws.com/role-arn: FILL_IN_ROLE_ARN
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ideameter-score
spec:
  podSelector: &own_pods
    matchLabels: {app: ideameter-score}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{podSelector: *own_pods}]
    # The operator follows the job through the dashboard.
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kuberay}
          podSelector:
            matchLabels: {app.kubernetes.io/component: kuberay-operator}
      ports: [{port: 8265}]
  egress:
    - to: [{podSelector: *own_pods}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # S3, STS and the Kubernetes API. Add `to` with their addresses to shut out the rest.
    - ports: [{port: 443}, {port: 6443}]
