// Points, cells or faces that several pieces have. They meet at the rank that their key picks.
#ifndef Arete_SharedEntities_h
#define Arete_SharedEntities_h

#include "Common/Team.h"

#include <vtkDataSet.h>

namespace arete {

uint64_t Scatter(uint64_t number);

// Equal where the rounded coordinates are.
template <typename Rounding>
uint64_t KeyOfPoint(vtkDataSet *data, vtkIdType point, Rounding rounded) {
  double position[3];
  data->GetPoint(point, position);
  for (double &coordinate : position)
    coordinate = rounded(coordinate) + 0.0; // -0 becomes 0
  return std::hash<std::string_view>()({reinterpret_cast<const char *>(position), sizeof position});
}

class SharedEntities {
public:
  enum Standing : int32_t {
    Own,      // the first is the original, and those of other pieces are copies
    Distinct, // never a copy
    Ghost     // never an original
  };
  struct Item {
    uint64_t Key;
    int64_t Index;
    int32_t Piece; // among those of its rank
    Standing Kind;
  };
  struct Copy {
    int64_t Index, Original, Rank;
  };

  SharedEntities() = default;
  SharedEntities(const Team &team, const std::vector<Item> &items);

  // Gives the copies the values of their originals.
  template <typename Number> void Fill(const Team &team, Number *values) const {
    struct Answer {
      int64_t Index;
      std::common_type_t<Number, int64_t> Value;
    };
    std::vector<std::string> asked(team.Count()), answers(team.Count());
    for (const Copy &copy : this->Copies)
      Append(asked[copy.Rank], copy);
    asked = team.Deliver(std::move(asked));
    for (int rank = 0; rank < team.Count(); rank++)
      for (const Copy &copy : ItemsIn<Copy>(asked[rank]))
        Append(answers[rank], Answer{copy.Index, values[copy.Original]});
    for (const std::string &answer : team.Deliver(std::move(answers)))
      for (const Answer &each : ItemsIn<Answer>(answer))
        values[each.Index] = static_cast<Number>(each.Value);
  }

  std::vector<Copy> Copies;
  std::vector<int64_t> Originals; // that have copies
};

} // namespace arete

#endif
