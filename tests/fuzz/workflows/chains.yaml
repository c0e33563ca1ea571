configurations:
  - generate: &a {lattice: 4x4x4x8, beta: 5.8, count: 3, seed: 1, output: a, bits: 32}
  - generate: {<<: *a, seed: 2, output: b}
steps:
  - name: light
    pion: &quarks {action: clover, kappa: [0.12, 0.13], solver: multigrid, source-seed: $configuration}
  - name: spectrum
    propagators: light
    hadrons: {<<: *quarks, all-pairs: true}
  - name: heavy
    multigrid: light
    pion: {action: clover, kappa: 0.1, source-site: [1, 0, 0]}
