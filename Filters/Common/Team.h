// The ranks that execute a filter together. With one rank, each step returns what it was given.
//
// Every step begins with the kernels' roll call, so a rank may throw anywhere: the filter's last
// roll call then meets the next one of the others, which throw the same error.
#ifndef Arete_Team_h
#define Arete_Team_h

#include "arete/ranks.h"

#include <vtkBoundingBox.h>

#include <cstring>
#include <string>
#include <vector>

class vtkMultiProcessController;

namespace arete {

// Messages that are lists of plain structs.
template <typename Item> void Append(std::string &message, const Item &item) {
  message.append(reinterpret_cast<const char *>(&item), sizeof item);
}

template <typename Item> std::vector<Item> ItemsIn(const std::string &message) {
  std::vector<Item> items(message.size() / sizeof(Item));
  message.copy(reinterpret_cast<char *>(items.data()), items.size() * sizeof(Item));
  return items;
}

class Team {
public:
  void Join(vtkMultiProcessController *controller);
  int Rank() const { return this->Ranks.rank; }
  int Count() const { return this->Ranks.count; }
  bool Several() const { return this->Count() > 1; }
  const arete_ranks *ForKernels() const { return this->Several() ? &this->Ranks : nullptr; }

  // For work on the first rank while the others wait: they use their cores, but little memory.
  const arete_ranks *ForFirstAlone() const { return this->Several() ? &this->Alone : nullptr; }

  void Agree() const;
  void Reduce(double *values, size_t count, arete_reduction how) const;
  template <typename Number> Number Reduced(Number value, arete_reduction how) const {
    auto wide = static_cast<double>(value);
    this->Reduce(&wide, 1, how);
    return static_cast<Number>(wide);
  }
  template <typename Number> Number Most(Number value) const {
    return this->Reduced(value, ARETE_MAXIMUM);
  }
  bool Any(bool holds) const { return this->Most(holds ? 1 : 0) > 0; }
  bool All(bool holds) const { return !this->Any(!holds); }
  vtkBoundingBox Bounds(const vtkBoundingBox &own) const;

  // One message for each rank; returns one from each.
  std::vector<std::string> Deliver(std::vector<std::string> sent) const;
  // Every rank's, on every rank.
  std::vector<std::string> Gather(const std::string &own) const;
  // The items in those messages, in the order of the ranks.
  template <typename Item> std::vector<Item> GatherItems(const std::string &own) const {
    std::string all;
    for (const std::string &each : this->Gather(own))
      all += each;
    return ItemsIn<Item>(all);
  }
  // That of the lowest rank whose message is not empty.
  std::string FromFirst(const std::string &own) const;

private:
  arete_ranks Ranks{0, 1, nullptr, nullptr, nullptr, nullptr, 0, 0, 0}, Alone{};
};

} // namespace arete

#endif
