# A job of two ranks, which runs once. See docs/kubernetes.md.
apiVersion: v1
kind: Service
metadata: {name: solver}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: solver}
  ports: [{name: pgas, port: 7000, protocol: UDP}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: solver}
spec:
  completionMode: Indexed
  # These two and PGAS_SIZE must be equal.
  completions: 2
  parallelism: 2
  # A job's ranks cannot restart.
  backoffLimit: 0
  template:
    metadata: {labels: {app: solver}}
    spec:
      subdomain: solver
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      containers:
        - name: rank
          image: example/pgas
          command: [pgas, exec, linked-list]
          env:
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: PGAS_CLUSTER, value: solver}
            - {name: PGAS_SIZE, value: "2"}
            - name: PGAS_RANK
              valueFrom: {fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}}
            - {name: PGAS_SEEDS, value: "solver-0.solver.$(NAMESPACE).svc.cluster.local:7000"}
            - {name: PGAS_BIND, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: PGAS_SECRET_FILE, value: /etc/pgas/secret}
            - {name: PGAS_TIMEOUT, value: 5m}
            - {name: JAVA_OPTS, value: -Xmx256m -Dsun.net.inetaddr.negative.ttl=2}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: memory, mountPath: /dev/shm}
            - {name: secret, mountPath: /etc/pgas, readOnly: true}
      volumes:
        - {name: memory, emptyDir: {medium: Memory}}
        - {name: secret, secret: {secretName: solver, defaultMode: 0440}}
