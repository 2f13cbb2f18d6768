apiVersion: 1
providers:
  - name: infersweep
    folder: infersweep
    type: file
    options: {path: /etc/infersweep/dashboards}
