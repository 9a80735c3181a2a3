// The input of ElasticDeformation as a scan, a closed surface or a mesh, and the way back to it.
#ifndef Arete_Solids_h
#define Arete_Solids_h

#include "Elasticity/Conditions.h"
#include "Intake/Images/Scans.h"

#include <memory>

namespace arete {

struct SolidOptions {
  ScanOptions Scan;
  arete_modulus_source Source;
  ArrayChoice Moduli, Labels, BodyForces;
  bool NeedsMesh; // a property is set that only a mesh has
  ArrayChoice Temperatures{};
};

class Solid {
public:
  virtual ~Solid() = default;
  // For a condition; no data if there is none of that name.
  virtual arete_values OnPoints(const std::string &name, bool marks) = 0;
  // Gives the blocks their point arrays, and moves their points unless they are a scan's.
  virtual void Deform(arete_elasticity_result &result, double scale) = 0;

  arete_solid View{}; // without conditions
  double Threshold = ARETE_AUTOMATIC;
  std::string Scalars; // the array that was thresholded, if any
};

std::unique_ptr<Solid> TakeSolid(Run &run, const std::vector<Block> &blocks, SolidOptions options);
// For a filter that takes nothing but voxels.
std::unique_ptr<Solid> TakeScan(Run &run, std::vector<Block> blocks, SolidOptions options);

} // namespace arete

#endif
