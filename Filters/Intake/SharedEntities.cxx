#include "Intake/SharedEntities.h"

#include <algorithm>
#include <tuple>

namespace arete {
namespace {

struct Visitor {
  SharedEntities::Item Item;
  int Rank;

  auto Order() const {
    return std::make_tuple(this->Item.Key, this->Item.Kind == SharedEntities::Ghost, this->Rank,
                           this->Item.Index);
  }
};

constexpr int64_t IsOriginal = -1;

bool InOnePiece(const Visitor &a, const Visitor &b) {
  return a.Rank == b.Rank && a.Item.Piece == b.Item.Piece;
}

// A piece may have several items with the key, as on the lips of a crack. They match in order.
void Introduce(const Visitor *first, const Visitor *end, std::vector<std::string> &answers) {
  std::vector<const Visitor *> originals;
  size_t place = 0;
  for (const Visitor *next = first; next < end; next++) {
    place = next > first && InOnePiece(*next, next[-1]) ? place + 1 : 0;
    if (next->Item.Kind != SharedEntities::Ghost &&
        (next->Item.Kind == SharedEntities::Distinct || place >= originals.size())) {
      originals.push_back(next);
    } else if (!originals.empty()) {
      const Visitor *original = originals[std::min(place, originals.size() - 1)];
      Append(answers[next->Rank],
             SharedEntities::Copy{next->Item.Index, original->Item.Index, original->Rank});
      Append(answers[original->Rank], SharedEntities::Copy{original->Item.Index, 0, IsOriginal});
    }
  }
}

} // namespace

uint64_t Scatter(uint64_t number) {
  const std::string_view bytes(reinterpret_cast<const char *>(&number), sizeof number);
  return std::hash<std::string_view>()(bytes);
}

SharedEntities::SharedEntities(const Team &team, const std::vector<Item> &items) {
  std::vector<std::string> sent(team.Count()), answers(team.Count());
  for (const Item &item : items)
    Append(sent[item.Key % sent.size()], item);
  sent = team.Deliver(std::move(sent));
  std::vector<Visitor> all;
  for (int rank = 0; rank < team.Count(); rank++)
    for (const Item &item : ItemsIn<Item>(sent[rank]))
      all.push_back({item, rank});
  std::sort(all.begin(), all.end(),
            [](const Visitor &a, const Visitor &b) { return a.Order() < b.Order(); });
  for (size_t first = 0, end = 0; first < all.size(); first = end) {
    while (end < all.size() && all[end].Item.Key == all[first].Item.Key)
      end++;
    Introduce(&all[first], all.data() + end, answers);
  }
  for (const std::string &answer : team.Deliver(std::move(answers)))
    for (const Copy &copy : ItemsIn<Copy>(answer))
      if (copy.Rank == IsOriginal)
        this->Originals.push_back(copy.Index);
      else
        this->Copies.push_back(copy);
}

} // namespace arete
