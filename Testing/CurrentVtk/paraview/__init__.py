"""Stands in for ParaView's package under .ci/current-vtk."""

servermanager = None  # the examples' pictures import it
