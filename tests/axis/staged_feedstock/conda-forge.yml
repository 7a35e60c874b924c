conda_build_tool: rattler-build
azure:
  build_id: 1
