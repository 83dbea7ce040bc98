// RECTANGLE with the revised key schedule, unrolled (Zhang et al., ePrint 2014/084). Needs sbox4.v.
// The block and the key are their rows, with row 0 at the top.

module rectangle #(parameter KEY_BITS = 80) (
    input  [KEY_BITS-1:0] key,
    input  [63:0]         plaintext,
    output [63:0]         ciphertext
);
    localparam ROUNDS = 25;
    localparam W = KEY_BITS == 80 ? 16 : 32;  // bits in a row of the key

    wire [KEY_BITS-1:0] k [0:ROUNDS];
    wire [63:0] subkey [0:ROUNDS], state [0:ROUNDS];
    wire [4:0] rc [0:ROUNDS];

    assign k[0] = key;
    assign rc[0] = 1;
    assign state[0] = plaintext;
    assign ciphertext = state[ROUNDS] ^ subkey[ROUNDS];

    genvar i;
    for (i = 0; i <= ROUNDS; i = i + 1) begin : subkeys
        wire [W-1:0] w0, w1, w2, w3;
        assign {w0, w1, w2, w3} = k[i][KEY_BITS-1 -: 4*W];
        assign subkey[i] = {w0[15:0], w1[15:0], w2[15:0], w3[15:0]};
    end

    for (i = 0; i < ROUNDS; i = i + 1) begin : schedule
        wire [W-1:0] w0, w1, w2, w3;
        rectangle_columns #(.W(W), .BOXED(W / 4)) sboxes (k[i][KEY_BITS-1 -: 4*W], {w0, w1, w2, w3});
        wire [W-1:0] first = {w0[W-9:0], w0[W-1 -: 8]} ^ w1 ^ rc[i];
        if (KEY_BITS == 80) assign k[i+1] = {first, w2, w3, {w3[3:0], w3[15:4]} ^ k[i][15:0], w0};
        else                assign k[i+1] = {first, w2, {w2[15:0], w2[31:16]} ^ w3, w0};
        assign rc[i+1] = {rc[i][3:0], rc[i][4] ^ rc[i][2]};
    end

    for (i = 0; i < ROUNDS; i = i + 1) begin : rounds
        wire [15:0] a0, a1, a2, a3;
        rectangle_columns sboxes (state[i] ^ subkey[i], {a0, a1, a2, a3});
        assign state[i+1] = {a0, {a1[14:0], a1[15]}, {a2[3:0], a2[15:4]}, {a3[2:0], a3[15:3]}};  // <<< 0, 1, 12, 13
    end
endmodule

// The S-box on the lowest BOXED columns of four W-bit rows. Row 0 gives a column's lowest bit.
module rectangle_columns #(parameter W = 16, parameter BOXED = W) (input [4*W-1:0] in, output reg [4*W-1:0] out);
    reg  [4*BOXED-1:0] columns;
    wire [4*BOXED-1:0] boxed;
    integer i, j;

    always @*
        for (i = 0; i < BOXED; i = i + 1)
            columns[4*i +: 4] = {in[i], in[W+i], in[2*W+i], in[3*W+i]};

    sbox4_layer #(64'h65ca1e79b03d8f42, 4 * BOXED) sboxes (columns, boxed);

    always @* begin
        out = in;
        for (j = 0; j < BOXED; j = j + 1)
            {out[j], out[W+j], out[2*W+j], out[3*W+j]} = boxed[4*j +: 4];
    end
endmodule

module rectangle_80 (input [79:0] key, input [63:0] plaintext, output [63:0] ciphertext);
    rectangle #(.KEY_BITS(80)) core (key, plaintext, ciphertext);
endmodule

module rectangle_128 (input [127:0] key, input [63:0] plaintext, output [63:0] ciphertext);
    rectangle #(.KEY_BITS(128)) core (key, plaintext, ciphertext);
endmodule
