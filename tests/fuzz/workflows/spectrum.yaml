configurations: gauge.*
lattice: 4x4x4x8
steps:
  - name: coulomb
    fix: {gauge: coulomb, omega: 1.7, output: fixed/$configuration, format: openqcd}
  - name: tastes
    from: coulomb
    hadrons: {action: hisq, mass: [0.01, 0.05], source: corner-wall, channels: [all-pions, G5-G5X/pion05, nucleon], twist: "0,0,0:1,0,0"}
  - name: averaged
    lma: {action: naive, mass: 0.01, channels: rhox, deflate: 8, momenta: [[0, 0, 0], [1, 0, 0]], source-stride: [2, 2, 2, 1], source-seed: 3}
  - name: chiral
    condensate: {action: asqtad, u0: 0.9, mass: 0.1, hits: 4, seed: $configuration}
  - name: coarse
    hadrons: {action: clover, kappa: 0.13, solver: multigrid, multigrid-blocks: [2x2x2x2], multigrid-vectors: 8, axial: true}
