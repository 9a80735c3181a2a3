#include "Common/Messages.h"
#include "Intake/ImagePieces.h"
#include "Intake/Images.h"

#include <vtkNew.h>
#include <vtkPointData.h>

#include <cmath>

namespace arete {

void ProbeOverRanks(const Team &team, vtkImageData *image, const arete_execution &execution,
                    vtkPolyData *target) {
  if (!team.Several())
    return ProbeArrays(image, execution, target);
  const ImagePieces pieces(team, image);
  std::vector<vtkBoundingBox> shares;
  for (int rank = 0; rank < team.Count(); rank++) {
    const Extent e = pieces.ShareOf(rank);
    shares.emplace_back(e[0], e[1], e[2], e[3], e[4], e[5]);
  }
  const Extent whole = ExtentOf(pieces.Whole());
  std::vector<std::string> sent(team.Count());
  std::vector<vtkNew<vtkIdList>> asked(team.Count());
  for (vtkIdType point = 0; point < target->GetNumberOfPoints(); point++) {
    std::array<double, 3> position{}, index{};
    target->GetPoint(point, position.data());
    image->TransformPhysicalPointToContinuousIndex(position.data(), index.data());
    for (size_t axis = 0; axis < 3; axis++)
      index[axis] = std::fmin(std::fmax(index[axis], whole[2 * axis]), whole[2 * axis + 1]);
    for (int rank = 0; rank < team.Count() && !shares[team.Rank()].ContainsPoint(index.data());
         rank++)
      if (shares[rank].ContainsPoint(index.data())) {
        Append(sent[rank], position);
        asked[rank]->InsertNextId(point);
        break;
      }
  }
  const int before = target->GetPointData()->GetNumberOfArrays();
  ProbeArrays(image, execution, target);
  sent = team.Deliver(std::move(sent));
  for (std::string &message : sent) {
    vtkNew<vtkPolyData> guests;
    vtkNew<vtkPoints> points;
    points->SetDataTypeToDouble();
    for (const auto &position : ItemsIn<std::array<double, 3>>(message))
      points->InsertNextPoint(position.data());
    guests->SetPoints(points);
    if (!message.empty())
      ProbeArrays(image, execution, guests);
    message = Packed(guests->GetPointData());
  }
  sent = team.Deliver(std::move(sent));
  for (int rank = 0; rank < team.Count(); rank++) {
    vtkNew<vtkFieldData> answer;
    Unpack(sent[rank], answer);
    for (int i = before; i < target->GetPointData()->GetNumberOfArrays(); i++) {
      vtkDataArray *own = target->GetPointData()->GetArray(i),
                   *given = answer->GetArray(own->GetName());
      for (vtkIdType k = 0; given && k < asked[rank]->GetNumberOfIds(); k++)
        own->SetTuple(asked[rank]->GetId(k), k, given);
    }
  }
}

} // namespace arete
