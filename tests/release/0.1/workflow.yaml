configurations: chain/*.ildg
steps:
  - name: basic
    info: {five_loop: true, slices: true}
  - name: copy
    convert: {format: nersc, bits: 32}
  - name: cooled
    smear: {method: overimproved, steps: 3, format: milc, output: cooled/$configuration.milc}
  - name: scale
    flow: {action: wilson, dt: 0.05, time: 0.6, reference: 0.1}
  - name: light
    from: cooled
    pion: {action: hisq, mass: [0.2, 0.6], naik_epsilon: [0, -0.2]}
  - name: walls
    pion: {action: naive, mass: 0.5, source: wall, seed: $number, source_times: 1, propagators: staggered}
  - name: spinors
    pion: {action: wilson, kappa: 0.1, source: wall, seed: $number, bits: 32, propagators: wilson}
  - name: clover
    hadrons: {action: clover, kappa: 0.1, csw: 1.5}
