/* Ridge surfaces by Teem's seek, with a cubic B-spline and a threshold of strength. */
#include "peer.h"

#include <teem/seek.h>

static gageContext *reconstruct(Nrrd *volume) {
  const double b_spline[NRRD_KERNEL_PARMS_NUM] = {1, 1, 0};
  const int items[] = {gageSclGradVec, gageSclHessian, gageSclHessEval, gageSclHessEvec,
                       gageSclHessEval2};
  gageContext *gage = gageContextNew();
  gagePerVolume *probe = gagePerVolumeNew(gage, volume, gageKindScl);
  int error = !probe || gagePerVolumeAttach(gage, probe) ||
              gageKernelSet(gage, gageKernel00, nrrdKernelBCCubic, b_spline) ||
              gageKernelSet(gage, gageKernel11, nrrdKernelBCCubicD, b_spline) ||
              gageKernelSet(gage, gageKernel22, nrrdKernelBCCubicDD, b_spline);
  for (size_t i = 0; i < sizeof items / sizeof *items; i++)
    error = error || gageQueryItemOn(gage, probe, items[i]);
  if (error || gageUpdate(gage))
    require(0, biffGetDone(GAGE));
  return gage;
}

int main(int argc, char **argv) {
  require(argc == 5, "usage: peer_teem FLOAT_VOLUME SIZE STRENGTH XYZW_POINTS");
  const size_t n = strtoul(argv[2], NULL, 10);
  Nrrd *volume = nrrdNew();
  nrrdWrap_va(volume, read_raw(argv[1], n * n * n, sizeof(float)), nrrdTypeFloat, 3, n, n, n);
  nrrdAxisInfoSet_va(volume, nrrdAxisInfoSpacing, 1.0, 1.0, 1.0);
  nrrdAxisInfoSet_va(volume, nrrdAxisInfoCenter, nrrdCenterNode, nrrdCenterNode, nrrdCenterNode);

  const double start = now();
  seekContext *seek = seekContextNew();
  /* The default grows the output in small steps, and takes minutes on a large surface. */
  seek->pldArrIncr = 1 << 22;
  limnPolyData *surface = limnPolyDataNew();
  if (seekDataSet(seek, NULL, reconstruct(volume), 0) ||
      seekItemGradientSet(seek, gageSclGradVec) ||
      seekItemEigensystemSet(seek, gageSclHessEval, gageSclHessEvec) ||
      seekItemHessSet(seek, gageSclHessian) || seekItemStrengthSet(seek, gageSclHessEval2) ||
      seekStrengthUseSet(seek, AIR_TRUE) || seekStrengthSet(seek, -1, strtod(argv[3], NULL)) ||
      seekNormalsFindSet(seek, AIR_FALSE) || seekTypeSet(seek, seekTypeRidgeSurfaceOP) ||
      seekUpdate(seek) || seekExtract(seek, surface))
    require(0, biffGetDone(SEEK));
  printf("seconds %g\n", now() - start);
  write_raw(argv[4], surface->xyzw, 4 * (size_t)surface->xyzwNum, sizeof(float));
  return 0;
}
