configurations: gauge.*
steps:
  - name: light
    pion: {action: hisq, mass: [0.05, 0.6], naik-epsilon: [0, -0.2], source: wall, seed: $number, hits: 2}
  - name: clover
    pion: &quarks
      action: clover
      kappa: 0.13
      csw: 1.769
  - name: kept
    pion: {action: asqtad, mass: 1e-2, u0: 0.86, propagators: "saved/$configuration", precision: half}
  - name: all
    hadrons: {action: wilson, kappa: 0.12, source-width: 3, momenta: "0,0,0:1,0,0"}
