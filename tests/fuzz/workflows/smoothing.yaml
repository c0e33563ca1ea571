# A comment
configurations:
  - gauge.1
  - 'gauge.[2-9]'
steps:
  - name: facts
    info:
  - name: cooled
    smear: {method: hyp, alpha: [0.75, 0.6, 0.3], steps: 4, every: 2, five-loop: true, output: smeared/$configuration}
  - name: scale
    from: cooled
    flow: {action: symanzik, adaptive: 1e-4, time: 2.4}
  - name: copy
    from: scale
    convert: {format: nersc, bits: 32}
