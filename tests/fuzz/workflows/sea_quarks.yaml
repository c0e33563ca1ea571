configurations:
  - generate: {action: hisq, lattice: 4x4x4x4, beta: 5.8, u0: 0.86, sea-masses: [0.5, 2], flavours: [2, 1], naik-epsilon: [0, -0.2],
               regulator-masses: none, integrator: omelyan, fit-error: 1e-4, force-fit-error: 1e-3, count: 2, seed: 1, output: a}
  - generate: {action: symanzik, lattice: 4x4x4x4, beta: 8, steps: 10, count: 2, seed: 1, output: b, format: openqcd}
steps:
  - name: loops
    loops: {r-max: 2, t-max: 3, stout-steps: 2}
