configurations:
  - generate: {lattice: 4x4x4x4, beta: 5.8, count: 2, seed: 11, thermalization: 8, bits: 32, output: chain}
  - generate: {action: hisq, lattice: 4x4x4x4, beta: 6, u0: 0.86, sea-masses: [0.5, 1], flavours: [2, 1], naik-epsilon: [0, -0.2],
               trajectory-length: 0.2, steps: 2, count: 2, seed: 12, thermalization: 2, separation: 1, bits: 32, output: sea}
steps:
  - {name: coulomb, fix: {gauge: coulomb, tolerance: 1e-10}}
  - {name: loops, loops: {r-max: 2, t-max: 2}}
  - {name: modes, from: coulomb, eigen: {action: hisq, count: 2, tolerance: 1e-3, output: modes/$configuration}}
  - {name: averaged, from: coulomb, eigenvectors: modes, lma: {action: hisq, mass: 0.3, channels: [pion5, G5-G5X]}}
  - {name: chiral, condensate: {action: naive, mass: [0.5, 0.7], hits: 2, seed: $configuration}}
  - name: tastes-$twist
    from: coulomb
    scan: {twist: [0, 1]}
    hadrons: {action: naive, mass: [0.5, 0.7], channels: [pion5, nucleon], source: corner-wall, twist: "$twist,0,0"}
  - {name: walls, pion: {action: naive, mass: [0.5, 0.7], source: wall, seed: $configuration, propagators: saved}}
