global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yaml]

scrape_configs:
  # The state of sweeps, accounts and queues, which the web app reads from Postgres.
  - job_name: state
    authorization: {credentials_file: /run/secrets/web-token}
    static_configs:
      - targets: ["web:8080"]

  # Docker's DNS has an address for each running worker.
  - job_name: worker
    dns_sd_configs:
      - {names: [worker], type: A, port: 9191, refresh_interval: 5s}

  - job_name: sandbox
    static_configs:
      - targets: ["sandbox:8070"]
