configurations: gauge.*
load: [polyakov.so, mine.py]
steps:
  - name: binder
    polyakov: {powers: [2, 4]}
