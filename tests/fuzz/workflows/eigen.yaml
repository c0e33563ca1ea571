configurations: gauge.*
steps:
  - name: light
    from: cooled
    eigenvectors: modes
    pion: {action: hisq, mass: [0.6, 0.01], naik-epsilon: [-0.2, 0]}
  - name: cooled
    smear: {method: stout, steps: 2}
  - name: modes
    from: cooled
    eigen: {action: hisq, count: 32, tolerance: 1e-8, output: modes/$configuration}
  - name: own
    pion: {action: naive, mass: 0.01, deflate: 8}
  - name: saved
    pion: {action: asqtad, u0: 0.86, mass: 0.01, eigenvectors: saved/$number}
