# The holders of the replicated service "shop". See docs/kubernetes.md.
apiVersion: v1
kind: Service
metadata: {name: shop}
spec:
  clusterIP: None
  # No holder is ready until they have all found each other.
  publishNotReadyAddresses: true
  selector: {app: shop}
  ports: [{name: pgas, port: 7000, protocol: UDP}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shop}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: shop}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: shop}
spec:
  serviceName: shop
  replicas: 3
  # One by one, the first would wait for ever for a majority.
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: shop}}
  template:
    metadata:
      labels: {app: shop}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9400"}
    spec:
      # Handing over takes up to 10 s, and sealing reads all the data.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
      # Each volume counts as a host, so two on one node would be lost together.
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: shop}}}
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: shop}}
      containers:
        - name: holder
          image: example/pgas
          command: [pgas, serve, --http, "0.0.0.0:9400"]
          ports: [{name: http, containerPort: 9400}]
          env:
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: PGAS_CLUSTER, value: shop}
            # In full, because a resolver may take a short name such as shop-0.shop for a public one.
            - name: PGAS_SEEDS
              value: >-
                shop-0.shop.$(NAMESPACE).svc.cluster.local:7000
                shop-1.shop.$(NAMESPACE).svc.cluster.local:7000
                shop-2.shop.$(NAMESPACE).svc.cluster.local:7000
            - {name: PGAS_BIND, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: PGAS_SECRET_FILE, value: /etc/pgas/secret}
            - {name: PGAS_TIMEOUT, value: 15s}
            - {name: JAVA_OPTS, value: -Xmx256m -Dsun.net.inetaddr.ttl=2 -Dsun.net.inetaddr.negative.ttl=2}
            # The founders. It stays 3 however many replicas there are.
            - {name: PGAS_SIZE, value: "3"}
            - {name: PGAS_DIR, value: /var/lib/pgas}
            - {name: PGAS_HEAP_LIMIT, value: 2g}
          readinessProbe: {httpGet: {path: /ready, port: http}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 2}
          livenessProbe: {httpGet: {path: /live, port: http}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
          resources:
            requests: {cpu: "1", memory: 3Gi}
            limits: {memory: 3Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/pgas}
            - {name: secret, mountPath: /etc/pgas, readOnly: true}
      volumes:
        - {name: secret, secret: {secretName: shop, defaultMode: 0440}}
  volumeClaimTemplates:
    - metadata: {name: data}
      # Room to refill beside a file that has been set aside.
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
