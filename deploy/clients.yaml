# An application of the service "shop": the sample "service". See docs/kubernetes.md.
apiVersion: v1
kind: Service
metadata: {name: shop-web}
spec:
  selector: {app: shop-web}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop-web}
spec:
  replicas: 2
  selector: {matchLabels: {app: shop-web}}
  template:
    metadata: {labels: {app: shop-web}}
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      containers:
        - name: web
          image: example/pgas
          command: [pgas, exec, service, --host, 0.0.0.0]
          ports: [{name: http, containerPort: 8080}]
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
            - {name: PGAS_RANK, value: client}
          startupProbe: {httpGet: {path: /health, port: http}, periodSeconds: 2, failureThreshold: 60}
          readinessProbe: {httpGet: {path: /health, port: http}}
          livenessProbe: {httpGet: {path: /health, port: http}}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: memory, mountPath: /dev/shm}
            - {name: secret, mountPath: /etc/pgas, readOnly: true}
      volumes:
        - {name: memory, emptyDir: {medium: Memory}}
        - {name: secret, secret: {secretName: shop, defaultMode: 0440}}
