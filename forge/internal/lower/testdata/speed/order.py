records = [(i * 7919 % 101, i * 104729 % 50021) for i in range(50_000)]
records.sort(key=lambda r: (r[0], -r[1]))
print(records[777][1])
