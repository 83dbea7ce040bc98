apiVersion: 1
providers:
  - name: cipherrig
    folder: cipherrig
    type: file
    options:
      path: /etc/grafana/dashboards
