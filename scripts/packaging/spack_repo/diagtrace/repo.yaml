repo:
  namespace: diagtrace
  api: v2.0
