#include <stdexcept>

namespace mesh
{
struct Grid {
	int refine(int levels) const;
};

int Grid::refine(int levels) const
{
	if (levels < 0)
		throw std::invalid_argument("levels");
	return 2 * levels;
}
} // namespace mesh

extern "C" int mesh_run(void)
{
	int (mesh::Grid::*volatile refine)(int) const = &mesh::Grid::refine;
	mesh::Grid grid;
	try {
		return (grid.*refine)(-1);
	} catch (const std::invalid_argument &) {
		return (grid.*refine)(21);
	}
}
