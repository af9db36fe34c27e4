#include "view/system/system.h"

#include "view/system/description.h"
#include "view/system/hosts.h"

cJSON *system_json(const struct inputs *inputs)
{
	return describe_system(inputs, hosts_json(inputs));
}
