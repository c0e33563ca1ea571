configurations: gauge.*
steps:
  - name: cooled-$rho-${n}
    scan: {rho: &rhos [0.05, 0.1], n: {from: 10, to: 30, by: 10}}
    smear: {method: stout, rho: $rho, steps: $n, output: "cooled/$rho-$n/$configuration"}
  - name: light-$rho-$mass
    from: cooled-$rho-20
    scan:
      - {rho: *rhos, mass: [[0.01, 0.05]], epsilon: null}
      - {rho: 0.1, mass: 0.6, epsilon: -0.2}
    pion: {action: hisq, mass: $mass, naik-epsilon: $epsilon, source-shift: $number, source-stride: 3}
