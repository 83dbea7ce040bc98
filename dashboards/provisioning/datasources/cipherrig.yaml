apiVersion: 1
datasources:
  - name: cipherrig
    uid: cipherrig
    type: frser-sqlite-datasource
    access: proxy
    isDefault: true
    editable: false
    jsonData:
      path: /results/results.sqlite
      # Without the prefix, the plugin ignores mode=ro.
      pathPrefix: "file:"
      pathOptions: mode=ro&_pragma=busy_timeout(5000)
      attachLimit: 0
