apiVersion: 1
datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData: {timeInterval: 5s}
  - name: Postgres
    uid: postgres
    type: grafana-postgresql-datasource
    url: postgres:5432
    user: grafana
    jsonData:
      database: infersweep
      sslmode: $DATABASE_SSLMODE
      postgresVersion: 1500
      maxOpenConns: 4
    secureJsonData:
      password: $DATABASE_PASSWORD
