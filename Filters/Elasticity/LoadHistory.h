// The arrays of loads at the input's time steps. They are read once and kept, so that another frame
// runs nothing upstream.
#ifndef Arete_LoadHistory_h
#define Arete_LoadHistory_h

#include "arete/elasticity.h"

#include <memory>
#include <string>
#include <vector>

class vtkInformation;

namespace arete {

class Team;

// The input's first time, then those between which the frames lie. None if it has no times.
std::vector<double> TimesOfLoads(vtkInformation *input, double timeStep, int frames);

class LoadHistory {
public:
  // Copies the solid's arrays. Throws unless its points and cells are as many as at the first time.
  void Add(double time, const arete_solid &solid);
  // Keeps no step if they are all the same on all ranks.
  void Finish(const Team &team);
  arete_load_history View(uint64_t version) const;

  std::string Source; // all that the arrays depend on

private:
  using Bytes = std::shared_ptr<std::vector<char>>;
  arete_values Keep(size_t slot, arete_values values, int64_t count);

  std::vector<int64_t> Sizes;
  std::vector<Bytes> Copies, Latest; // the second: of each array
  std::vector<std::vector<arete_values>> ValueArrays;
  std::vector<arete_timed_loads> Steps;
  bool Changes = false;
};

} // namespace arete

#endif
