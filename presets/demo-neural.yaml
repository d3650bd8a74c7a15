# Two small neural models, which need the torch extra and ask a cluster for a GPU each.
# Add them to the demo: --configfile presets/demo.yaml presets/demo-neural.yaml
models:
  deeprec: {family: deeprec, layers: [64, 32], epochs: 10}
  lightgcn: {family: lightgcn, rank: 16, epochs: 30}
