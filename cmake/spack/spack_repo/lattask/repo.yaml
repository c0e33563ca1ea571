repo:
  namespace: lattask
  api: v2.0
