repo:
  namespace: karyon
  api: v2.0
