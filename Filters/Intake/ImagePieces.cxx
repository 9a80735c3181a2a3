#include "Intake/ImagePieces.h"
#include "Common/Messages.h"
#include "Common/Outputs.h"
#include "Common/Run.h"
#include "Intake/Images.h"

#include <vtkExtentTranslator.h>
#include <vtkMatrix3x3.h>
#include <vtkNew.h>
#include <vtkPointData.h>

#include <cmath>

namespace arete {
namespace {

struct Geometry {
  double Origin[3], Spacing[3], Direction[9];
};

bool IsEmpty(const Extent &e) { return e[1] < e[0] || e[3] < e[2] || e[5] < e[4]; }

bool Contains(const Extent &outer, const Extent &inner) {
  bool inside = true;
  for (size_t side = 0; side < 6; side += 2)
    inside &= outer[side] <= inner[side] && inner[side + 1] <= outer[side + 1];
  return inside || IsEmpty(inner);
}

int64_t CountOf(const arete_extent &samples) {
  int64_t count = 1;
  for (int axis = 0; axis < 3; axis++)
    count *= samples.upper[axis] - samples.lower[axis];
  return count;
}

// Pieces may each have an origin of their own.
Extent PlaceIn(vtkImageData *whole, vtkImageData *piece) {
  Extent placed = ExtentOf(piece);
  for (int corner = 0; corner < 4; corner++) {
    int index[3] = {placed[0], placed[2], placed[4]};
    if (corner > 0)
      index[corner - 1] = piece->GetExtent()[2 * corner - 1];
    double position[3], there[3], origin[3];
    piece->TransformIndexToPhysicalPoint(index, position);
    whole->TransformPhysicalPointToContinuousIndex(position, there);
    whole->TransformPhysicalPointToContinuousIndex(piece->GetOrigin(), origin);
    for (int axis = 0; axis < 3; axis++)
      if (std::abs(there[axis] - index[axis] - std::round(origin[axis])) > 1e-2 ||
          std::abs(origin[axis]) > 1e9)
        throw UserError(
            "The pieces of the image do not lie on one grid. Apply Resample To Image first.");
  }
  double shift[3];
  whole->TransformPhysicalPointToContinuousIndex(piece->GetOrigin(), shift);
  for (size_t side = 0; side < 6; side++)
    placed[side] +=
        std::isfinite(shift[side / 2]) ? static_cast<int>(std::lround(shift[side / 2])) : 0;
  return placed;
}

struct Move {
  const Team &Ranks;
  arete_extent Present, Own, Wanted;

  vtkSmartPointer<vtkDataArray> operator()(vtkDataArray *like, vtkDataArray *given) const {
    auto moved = vtk::TakeSmartPointer(like->NewInstance());
    moved->DeepCopy(like);
    moved->SetName(like->GetName());
    SetLength(moved, CountOf(this->Wanted));
    Views views;
    arete_status status;
    arete_move_samples(this->Ranks.ForKernels(), &this->Present, &this->Own,
                       CountOf(this->Present) > 0 ? views.Values(given).data : nullptr,
                       &this->Wanted, moved->GetVoidPointer(0),
                       int64_t{like->GetDataTypeSize()} * like->GetNumberOfComponents(), &status);
    Check(status);
    return moved;
  }
};

void MoveArrays(const Move &move, vtkDataSetAttributes *from, vtkDataSetAttributes *to) {
  const int64_t count = CountOf(move.Present);
  vtkNew<vtkDataSetAttributes> kinds;
  Unpack(move.Ranks.FromFirst(count > 0 ? Packed(from, false) : ""), kinds);
  for (int i = 0; i < kinds->GetNumberOfArrays(); i++) {
    vtkDataArray *like = kinds->GetArray(i);
    if (!like || like == kinds->GetArray(vtkDataSetAttributes::GhostArrayName()))
      continue;
    vtkDataArray *given = like->GetName() ? from->GetArray(like->GetName()) : from->GetArray(i);
    const bool fits =
        given && given->GetNumberOfTuples() == count &&
        (given->GetDataType() == like->GetDataType() || given->GetDataType() == VTK_BIT) &&
        given->GetNumberOfComponents() == like->GetNumberOfComponents();
    if (!move.Ranks.All(fits || count == 0))
      continue;
    const int index = to->AddArray(move(like, given));
    if (const int role = kinds->IsArrayAnAttribute(i); role >= 0)
      to->SetActiveAttribute(index, role);
  }
}

bool HasAny(vtkUnsignedCharArray *ghosts, uint8_t bit) {
  return ghosts && AnyOf(ghosts->GetNumberOfValues(),
                         [=, flags = ghosts->GetPointer(0)](int64_t i) { return flags[i] & bit; });
}

// As marks of what is visible, since a zero gives way where pieces overlap.
void MoveHidden(const Move &move, vtkDataSetAttributes *from, uint8_t bit,
                vtkDataSetAttributes *to) {
  const char *name = vtkDataSetAttributes::GhostArrayName();
  auto *ghosts = vtkUnsignedCharArray::SafeDownCast(from->GetArray(name));
  auto visible = NewArray<uint8_t>(name, CountOf(move.Present));
  const vtkIdType count = visible->GetNumberOfValues();
  const uint8_t *flags =
      ghosts && ghosts->GetNumberOfValues() == count ? ghosts->GetPointer(0) : nullptr;
  ForEach(count,
          [=, seen = visible->GetPointer(0)](int64_t i) { seen[i] = !(flags && flags[i] & bit); });
  const auto moved = move(NewArray<uint8_t>(name, 0), visible);
  auto *marks = static_cast<uint8_t *>(moved->GetVoidPointer(0));
  if (!move.Ranks.Any(AnyOf(moved->GetNumberOfValues(), [=](int64_t i) { return !marks[i]; })))
    return;
  ForEach(moved->GetNumberOfValues(), [=](int64_t i) { marks[i] = marks[i] ? uint8_t{0} : bit; });
  to->AddArray(moved);
}

} // namespace

Extent ExtentOf(vtkImageData *image) {
  Extent extent = NoExtent;
  if (image)
    image->GetExtent(extent.data());
  return IsEmpty(extent) ? NoExtent : extent;
}

Extent JoinedExtent(const Team &team, const Extent &own) {
  double most[6];
  for (size_t side = 0; side < 6; side++)
    most[side] = IsEmpty(own) ? -INFINITY : (side % 2 ? 1.0 : -1.0) * own[side];
  team.Reduce(most, 6, ARETE_MAXIMUM);
  Extent whole = NoExtent;
  for (size_t side = 0; side < 6 && std::isfinite(most[side]); side++)
    whole[side] = static_cast<int>(side % 2 ? most[side] : -most[side]);
  return whole;
}

arete_extent SamplesIn(const Extent &whole, const Extent &part, bool cells) {
  arete_extent samples{};
  for (size_t axis = 0; axis < 3 && !IsEmpty(part); axis++) {
    const bool between = cells && whole[2 * axis] < whole[2 * axis + 1];
    samples.lower[axis] = int64_t{part[2 * axis]} - whole[2 * axis];
    samples.upper[axis] = int64_t{part[2 * axis + 1]} - whole[2 * axis] + !between;
  }
  return samples;
}

ImagePieces::ImagePieces(const Team &team, vtkImageData *piece)
    : Ranks(team), Outline(vtkSmartPointer<vtkImageData>::New()),
      Own(vtkSmartPointer<vtkImageData>::New()) {
  std::string message;
  if (!IsEmpty(ExtentOf(piece))) {
    Geometry own{};
    piece->GetOrigin(own.Origin);
    piece->GetSpacing(own.Spacing);
    std::copy_n(piece->GetDirectionMatrix()->GetData(), 9, own.Direction);
    Append(message, own);
  }
  const std::string first = team.FromFirst(message);
  for (const Geometry &geometry : ItemsIn<Geometry>(first)) {
    this->Outline->SetOrigin(geometry.Origin);
    this->Outline->SetSpacing(geometry.Spacing);
    this->Outline->SetDirectionMatrix(geometry.Direction);
  }
  Extent present =
      message.empty() || message == first ? ExtentOf(piece) : PlaceIn(this->Outline, piece);
  this->Own->CopyStructure(this->Outline);
  this->Own->SetExtent(present.data());
  for (const int kind : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::FIELD})
    if (!message.empty())
      this->Own->GetAttributesAsFieldData(kind)->ShallowCopy(piece->GetAttributesAsFieldData(kind));
  this->Outline->SetExtent(JoinedExtent(team, present).data());
}

Extent ImagePieces::ShareOf(int rank, const std::array<int64_t, 3> &ghosts) const {
  Extent whole = ExtentOf(this->Outline), share = NoExtent;
  if (IsEmpty(whole) || !vtkNew<vtkExtentTranslator>()->PieceToExtentThreadSafe(
                            rank, this->Ranks.Count(), 0, whole.data(), share.data(),
                            vtkExtentTranslator::BLOCK_MODE, 0))
    return NoExtent;
  for (size_t axis = 0; axis < 3; axis++) {
    share[2 * axis] =
        static_cast<int>(std::max<int64_t>(share[2 * axis] - ghosts[axis], whole[2 * axis]));
    share[2 * axis + 1] = static_cast<int>(
        std::min<int64_t>(share[2 * axis + 1] + ghosts[axis], whole[2 * axis + 1]));
  }
  return share;
}

arete_subdomain ImagePieces::Subdomain(const Extent &present, bool cells) const {
  const Extent whole = ExtentOf(this->Outline);
  arete_subdomain subdomain{GridOf(this->Outline, cells), SamplesIn(whole, present, cells),
                            SamplesIn(whole, this->ShareOf(this->Ranks.Rank()), cells)};
  for (int axis = 0; axis < 3 && !cells; axis++)
    subdomain.own.upper[axis] -=
        subdomain.own.upper[axis] > 0 && subdomain.own.upper[axis] < subdomain.whole.size[axis];
  return subdomain;
}

vtkSmartPointer<vtkImageData> ImagePieces::Covering(const Extent &wanted) const {
  // What is hidden in one piece may be another's: cells and blocks can lie on the ranks in turns.
  const bool hasHoles =
      HasAny(this->Own->GetPointGhostArray(), vtkDataSetAttributes::HIDDENPOINT) ||
      HasAny(this->Own->GetCellGhostArray(), vtkDataSetAttributes::HIDDENCELL);
  return this->Ranks.All(!hasHoles && !IsEmpty(this->Present()) &&
                         Contains(this->Present(), wanted))
             ? this->Own
             : this->Fetch(wanted);
}

vtkSmartPointer<vtkImageData> ImagePieces::Fetch(const Extent &wanted, bool fromSharesOnly) const {
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->CopyStructure(this->Outline);
  image->SetExtent(Extent(wanted).data());
  for (const bool cells : {false, true}) {
    const int kind = cells ? vtkDataObject::CELL : vtkDataObject::POINT;
    const arete_subdomain subdomain = this->Subdomain(this->Present(), cells);
    const Move move{this->Ranks, subdomain.present,
                    fromSharesOnly ? subdomain.own : subdomain.present,
                    SamplesIn(ExtentOf(this->Outline), wanted, cells)};
    MoveArrays(move, this->Own->GetAttributes(kind), image->GetAttributes(kind));
    if (!cells || this->Ranks.Any(this->Own->GetAttributes(kind)->GetNumberOfArrays() > 0))
      MoveHidden(move, this->Own->GetAttributes(kind),
                 cells ? uint8_t{vtkDataSetAttributes::HIDDENCELL}
                       : uint8_t{vtkDataSetAttributes::HIDDENPOINT},
                 image->GetAttributes(kind));
  }
  image->GetFieldData()->ShallowCopy(this->Own->GetFieldData());
  ShareFields(this->Ranks, image->GetFieldData());
  return image;
}

} // namespace arete
