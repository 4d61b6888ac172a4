-- Uses the language server as a person would, and prints what Neovim then shows.

local function say(...)
  io.stdout:write(table.concat({ ... }, " "), "\n")
end

local function wait(what, is_done)
  assert(vim.wait(20000, is_done, 10), "no " .. what)
end

local shown
vim.lsp.handlers["window/showMessage"] = function(_, params)
  shown = params.message
end

vim.cmd.edit("main.rel")
local main = vim.api.nvim_get_current_buf()
wait("diagnostic", function() return #vim.diagnostic.get(main) > 0 end)
local warning = vim.diagnostic.get(main)[1]
say("warning", ("%d:%d-%d"):format(warning.lnum + 1, warning.col, warning.end_col), warning.message:match("[^\n]*"))

vim.api.nvim_win_set_cursor(0, { 2, 16 })
vim.lsp.buf.definition()
wait("definition", function() return vim.api.nvim_get_current_buf() ~= main end)
say("definition", vim.fn.expand("%:t"), table.concat(vim.api.nvim_win_get_cursor(0), ":"))

local client = vim.lsp.get_clients({ bufnr = main })[1]
local lenses = client:request_sync("textDocument/codeLens", { textDocument = { uri = vim.uri_from_bufnr(main) } }, 20000, main)
client:exec_cmd(lenses.result[1].command, { bufnr = main })
wait("answers", function() return shown ~= nil end)
say("lens", (shown:gsub("\n", "; ")))

wait("second buffer", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.lsp.buf.rename("twice")
local function second_line() return vim.api.nvim_buf_get_lines(main, 1, 2, true)[1] end
wait("rename", function() return second_line():find("twice") ~= nil end)
say("renamed", second_line())

vim.api.nvim_buf_set_lines(main, 3, 4, true, {})
wait("change", function() return #vim.diagnostic.get(main) == 0 end)
say("mended", #vim.diagnostic.get(main))
