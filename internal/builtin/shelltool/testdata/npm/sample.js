const http = require("http");

const word = require("child_process").execSync("echo served");
const server = http.createServer((_, res) => res.end(word));
server.listen(0, "127.0.0.1", () => {
  http.get({ host: "127.0.0.1", port: server.address().port, agent: false }, (res) => {
    res.pipe(process.stdout);
    server.close();
  });
});
