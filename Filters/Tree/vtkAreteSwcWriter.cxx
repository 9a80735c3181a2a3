#include "Tree/vtkAreteSwcWriter.h"
#include "Common/Run.h"

#include <vtkDataArray.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iomanip>

vtkStandardNewMacro(vtkAreteSwcWriter);

namespace {

using Node = std::pair<double, vtkIdType>; // its NodeId, and its point

vtkDataArray *PointArray(vtkPolyData *tree, const char *name) {
  vtkDataArray *array = tree->GetPointData()->GetArray(name);
  return array && array->GetNumberOfTuples() == tree->GetNumberOfPoints() ? array : nullptr;
}

// Parents before their children. The pieces of several ranks repeat the points at which they meet.
std::vector<Node> SortedNodes(vtkPolyData *tree, vtkDataArray *ids) {
  std::vector<Node> nodes;
  for (vtkIdType point = 0; point < tree->GetNumberOfPoints(); point++)
    if (std::isfinite(ids->GetComponent(point, 0)))
      nodes.emplace_back(ids->GetComponent(point, 0), point);
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end(),
                          [](const Node &a, const Node &b) { return a.first == b.first; }),
              nodes.end());
  return nodes;
}

void WriteTree(vtkPolyData *tree, const std::string &name) {
  vtkDataArray *ids = PointArray(tree, "NodeId"), *parents = PointArray(tree, "ParentId"),
               *radius = PointArray(tree, "Radius");
  if (tree->GetNumberOfPoints() > 0 && (!ids || !parents))
    throw arete::UserError("An SWC file holds a tree, and the data has no NodeId and ParentId. "
                           "Apply Skeleton Tree first.");
  const std::vector<Node> nodes = SortedNodes(tree, ids);
  std::ofstream file(name);
  file.imbue(std::locale::classic());
  file << "# id type x y z radius parent\n" << std::setprecision(9);
  for (auto node = nodes.begin(); node != nodes.end(); ++node) {
    const double wanted = parents->GetComponent(node->second, 0),
                 *at = tree->GetPoint(node->second);
    const auto parent = std::lower_bound(nodes.begin(), node, Node{wanted, 0});
    file << node - nodes.begin() + 1 << " 0 " << at[0] << ' ' << at[1] << ' ' << at[2] << ' '
         << (radius ? radius->GetComponent(node->second, 0) : 1) << ' '
         << (parent != node && parent->first == wanted ? parent - nodes.begin() + 1 : -1) << '\n';
  }
  file.close();
  if (!file)
    throw arete::UserError("The file '" + name +
                           "' could not be written. Choose a folder that exists and has room.");
}

} // namespace

void vtkAreteSwcWriter::Write() {
  this->Modified();
  this->Update();
}

// Returns 1 after an error too, or the executive would add a second message.
int vtkAreteSwcWriter::RequestData(vtkInformation * /*request*/, vtkInformationVector **inputs,
                                   vtkInformationVector * /*outputs*/) {
  try {
    WriteTree(vtkPolyData::GetData(inputs[0]), this->FileName);
  } catch (const std::exception &error) {
    vtkErrorMacro(<< error.what());
  }
  return 1;
}
