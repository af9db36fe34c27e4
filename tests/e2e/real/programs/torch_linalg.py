import torch


def matrix(rows, columns):
    return torch.arange(rows * columns).reshape(rows, columns) % 7 + 50 * torch.eye(rows, columns)


print((matrix(60, 40) @ matrix(40, 50)).sum().item())
print(torch.linalg.lu_factor(matrix(12, 11).double())[0].tolist())
print(torch.linalg.cholesky_ex(torch.diag(torch.tensor([4.0, 1.0, -1.0, 1.0]))).info.item())
